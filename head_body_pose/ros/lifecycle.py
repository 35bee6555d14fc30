"""A managed node: configuring loads the models, and activating subscribes."""

from __future__ import annotations

import gc
from collections.abc import Sequence
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from rclpy.publisher import PublisherEventCallbacks

from head_body_pose.errors import InputError
from head_body_pose.pipeline import Stage
from head_body_pose.ros.attention import AttentionWork
from head_body_pose.ros.fusion import FusionWork
from head_body_pose.ros.health import Health
from head_body_pose.ros.parameters import Parameters
from head_body_pose.ros.perception import PerceptionWork
from head_body_pose.settings import NodeSettings

TICK, TICKS_PER_REPORT = 0.25, 4  # seconds between looks for publishers; a report a second


class StageNode(LifecycleNode):
    """Runs some of the stages `heads`, `orientations` and `attention`; with none, the fusion."""

    def __init__(self, name: str, stages: Sequence[Stage]) -> None:
        super().__init__(name, automatically_declare_parameters_from_overrides=True)
        self._stages = stages
        self._work: PerceptionWork | AttentionWork | FusionWork | None = None
        self._health, self._active, self._ticks = Health(self), False, 0
        self._failure: Exception | None = None
        # Simulated time may stand still.
        self.create_timer(TICK, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self._own = {*self.publishers, *self.subscriptions, *self.services}
        # This may raise, and from Kilted on rclpy then destroys the node, so it comes last.
        self._settings = Parameters(self, lambda: self._work is not None)
        if self._settings.of(NodeSettings).autostart:
            self.trigger_configure()
            if self._failure:
                raise self._failure
            self.trigger_activate()

    def create_publisher(self, *arguments: Any, **options: Any) -> Any:
        """Without event handlers, which the executor would go through each time it wakes, and
        might touch while the worker destroys their publisher."""
        options.setdefault("event_callbacks", PublisherEventCallbacks(use_default_callbacks=False))
        return super().create_publisher(*arguments, **options)

    def on_configure(self, _: Any) -> TransitionCallbackReturn:
        """Load the models, and make the publishers."""
        try:
            if not self._stages:
                self._work = FusionWork(self, self._settings, self._health)
            elif set(self._stages) == {"attention"}:
                self._work = AttentionWork(self, self._settings, self._health)
            else:
                self._work = PerceptionWork(self, self._settings, self._health, self._stages)
        except Exception as error:  # rclpy would swallow it
            self._failure = error
            cause = str(error) if isinstance(error, InputError | OSError) else repr(error)
            self.get_logger().error(f"cannot configure: {cause}")
            self._release()
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, _: Any) -> TransitionCallbackReturn:
        """Subscribe, from the next tick on."""
        self._active = True
        self.get_logger().info("ready")
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, _: Any) -> TransitionCallbackReturn:
        """Unsubscribe, and end every relation."""
        self._pause()
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, _: Any) -> TransitionCallbackReturn:
        """Forget everyone, and free the models."""
        self._release()
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_cleanup

    def destroy_node(self) -> None:
        """End every relation first."""
        self._release()
        super().destroy_node()

    def _tick(self) -> None:
        working = self._work if self._active else None
        if working:
            working.subscribe()
        self._ticks += 1
        if self._ticks % TICKS_PER_REPORT == 0:
            self._health.report(working)

    def _pause(self) -> None:
        self._active = False
        if self._work:
            self._work.unsubscribe()

    def _release(self) -> None:
        self._pause()
        self._work = None
        for entities, destroy in (
            (self.subscriptions, self.destroy_subscription),
            (self.services, self.destroy_service),
            (self.publishers, self.destroy_publisher),
        ):
            # /clock is subscribed to whenever use_sim_time is set.
            for entity in set(entities) - self._own:
                if getattr(entity, "topic", "") != "/clock":
                    destroy(entity)
        # The work's callbacks tie it in cycles, and its networks' memory does not count toward a
        # collection, so each configuration's would stay. The first was frozen at start-up.
        gc.unfreeze()
        gc.collect()
        gc.freeze()
