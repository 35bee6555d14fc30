"""Draw posed figures through a pinhole camera with OpenGL; Mesa's software driver is enough."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import moderngl
import numpy as np

from head_body_pose.geometry.camera import CameraPose, Lens
from head_body_pose.training.rendering import skeleton as sk
from head_body_pose.training.rendering.bodies import Bodies
from head_body_pose.training.rendering.outfits import Figure, vertex_normals
from head_body_pose.training.rendering.wardrobe import FACE_SPAN

VERTEX_SHADER = """#version 330
uniform mat4 clip_from_body;
in vec3 position, normal, paint_at, colour;
in vec4 material;
out vec3 n, p, c;
out vec4 m;
void main() {
    gl_Position = clip_from_body * vec4(position, 1);
    n = normal; p = paint_at; c = colour / 255; m = material;
}"""
FRAGMENT_SHADER = f"""#version 330
uniform sampler2D face, shirt, noise;
uniform vec3 hair, sun, up, strength;
in vec3 n, p, c;
in vec4 m;
out vec4 pixel;
void main() {{
    vec2 across = vec2(clamp(0.5 + p.y / 0.37, 0.03, 0.97), (-0.17 - p.z) / 0.65);
    across.x = (across.x + (p.x < -0.05 ? 1 : 0)) / 2;
    vec3 colour = mix(c, texture(shirt, across).rgb, m.z * smoothstep(0.0, 0.06, abs(p.x + 0.05)));
    colour = mix(colour, texture(face, 0.5 + vec2(p.y, -0.025 - p.z) / {FACE_SPAN}).rgb, m.x);
    float crease = texture(noise, vec2(p.y + 0.7 * p.x, p.z + 0.4 * p.y) * vec2(0.5, 0.9)).r;
    colour *= 1 + (m.w + 0.15) * (crease - 0.5);
    float strand = texture(noise, vec2(0.35 * atan(p.y, p.x - 0.05), 1.2 * p.z + p.x)).r;
    vec3 lock = (hair / 255 + 0.03) * (0.1 + 1.8 * strand);
    colour = mix(colour, lock, smoothstep(0.3, 0.7, m.y + 0.6 * (strand - 0.5)));
    vec3 normal = normalize(n);
    float light = strength.x + strength.y * dot(normal, up) + strength.z * max(dot(normal, sun), 0);
    pixel = vec4(colour * light, 1);
}}"""
NEAR, FAR = 0.05, 200.0


@dataclass(frozen=True, eq=False)
class Light:
    """The light of one scene."""

    sun: np.ndarray  # world direction
    strength: np.ndarray  # ambient, sky and sun

    @classmethod
    def random(cls, rng: np.random.Generator) -> Light:
        """With the sun mostly above."""
        sun = rng.normal([0, 0, 0.8], 0.7)
        return cls(sun / np.linalg.norm(sun), rng.uniform([0.5, 0.05, 0.1], [0.9, 0.3, 0.7]))


class Actor:
    """A figure on the graphics device."""

    def __init__(self, renderer: Renderer, figure: Figure) -> None:
        self.figure, context = figure, renderer.context
        normals = vertex_normals(figure.vertices, figure.triangles)
        self.rest = np.stack([figure.vertices, normals], axis=1).astype("f4")
        self.skinning = figure.skinning.astype("f4")
        paint = np.hstack([figure.paint_at, figure.colours, figure.materials]).astype("f4")
        self.moving = context.buffer(self.rest.tobytes())
        buffers = [
            (self.moving, "3f 3f", "position", "normal"),
            (context.buffer(paint.tobytes()), "3f 3f 4f", "paint_at", "colour", "material"),
        ]
        indices = context.buffer(figure.triangles.astype("i4").tobytes())
        self.mesh = context.vertex_array(renderer.program, buffers, indices)
        self.textures = [renderer.texture(figure.face), renderer.texture(figure.shirt)]


class Renderer:
    """Draws figures with OpenGL, without a display."""

    def __init__(self, bodies: Bodies) -> None:
        self.bodies = bodies
        self.context = moderngl.create_standalone_context(backend="egl")
        self.context.gc_mode = "auto"
        self.context.enable(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
        self.context.front_face = "cw"  # rows run downward, which mirrors the winding
        self.program = self.context.program(VERTEX_SHADER, FRAGMENT_SHADER)
        grain = np.random.default_rng(0).normal(128, 70, (64, 64, 3)).astype("f4")
        self.noise = self.texture(cv2.blur(grain, (2, 2)).clip(0, 255), repeat=True)
        self.targets: dict[tuple[int, int], moderngl.Framebuffer] = {}

    def texture(self, image: np.ndarray, repeat: bool = False) -> moderngl.Texture:
        """Upload a (height, width, 3) image."""
        texture = self.context.texture(
            (image.shape[1], len(image)), 3, image.astype("u1").tobytes()
        )
        texture.repeat_x = texture.repeat_y = repeat
        return texture

    def draw(
        self,
        actor: Actor,
        posture: np.ndarray,
        world_from_body: np.ndarray,
        camera: tuple[Lens, CameraPose],
        light: Light,
    ) -> np.ndarray:
        """One person as BGRA, transparent elsewhere. `world_from_body` is 4x4."""
        joints = self.bodies.joints[actor.figure.shape]
        rotations, positions = sk.joint_transforms(joints, posture)
        shifts = positions - (rotations @ joints[..., None])[..., 0]
        blended = (actor.skinning @ rotations.reshape(-1, 9).astype("f4")).reshape(-1, 1, 3, 3)
        x, y, z = (blended[..., axis] * actor.rest[..., axis, None] for axis in range(3))
        posed = x + y + z
        posed[:, 0] += actor.skinning @ shifts.astype("f4")
        actor.moving.write(posed.tobytes())

        lens, pose = camera
        uniforms = {
            "clip_from_body": (_clip_from_world(lens, pose) @ world_from_body).T.ravel(),
            "hair": actor.figure.hair_colour,
            "sun": light.sun @ world_from_body[:3, :3],
            "up": world_from_body[2, :3],
            "strength": light.strength,
        }
        for name, value in uniforms.items():
            self.program[name] = tuple(value)
        for unit, (name, texture) in enumerate(
            zip(("face", "shirt", "noise"), [*actor.textures, self.noise])
        ):
            texture.use(unit)
            self.program[name] = unit
        size = (lens.width, lens.height)
        if size not in self.targets:
            self.targets[size] = self.context.simple_framebuffer(size)
        target = self.targets[size]
        target.use()
        target.clear()
        actor.mesh.render()
        return np.frombuffer(target.read(components=4), np.uint8).reshape(
            lens.height, lens.width, 4
        )


def _clip_from_world(lens: Lens, pose: CameraPose) -> np.ndarray:
    (fx, _, cx), (_, fy, cy), _ = lens.matrix
    clip_from_camera = [
        [2 * fx / lens.width, 0, (2 * cx + 1) / lens.width - 1, 0],
        [0, 2 * fy / lens.height, (2 * cy + 1) / lens.height - 1, 0],
        [0, 0, (FAR + NEAR) / (FAR - NEAR), -2 * FAR * NEAR / (FAR - NEAR)],
        [0, 0, 1, 0],
    ]
    return clip_from_camera @ np.linalg.inv(pose.matrix)


def composite(layer: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Lay a drawn person over a background, with edges as soft as a camera's."""
    soft = cv2.GaussianBlur(layer, (3, 3), 0.6).astype("f4")
    return soft[..., :3] + (1 - soft[..., 3:] / 255) * background
