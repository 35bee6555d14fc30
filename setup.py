from pathlib import Path

from setuptools import find_packages, setup

PACKAGE = "head_body_pose"

setup(
    name=PACKAGE,
    version="0.1.0",
    description="Head boxes and head and body orientation from camera images and people tracks.",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=[PACKAGE, f"{PACKAGE}.*"]),
    package_data={
        f"{PACKAGE}.models": ["*/*.npz", "*/*.onnx", "*/*.json", "MODEL_CARD.md"],
        f"{PACKAGE}.io.bags": ["msg/*.msg"],
    },
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{PACKAGE}"]),
        (f"share/{PACKAGE}", ["package.xml"]),
        (f"share/{PACKAGE}/launch", list(map(str, Path("launch").glob("*.launch.py")))),
        (f"share/{PACKAGE}/config", list(map(str, Path("config").iterdir()))),
    ],
    # For pip. colcon installs none of these, so a robot keeps its distribution's.
    install_requires=[
        "av>=14.2",
        "matplotlib>=3.5",
        "mcap>=1.1",
        "numpy>=1.21",
        "onnxruntime>=1.12",
        "opencv-python-headless>=4.5",
        "pillow",
        "pyyaml",
        "rosbags>=0.11.9,<0.12",
        "rosbags-image",
        "scipy>=1.8",
        "tqdm",
    ],
    extras_require={
        "accelerators": ["onnx"],
        "train": [
            "anny==0.6.2",
            "moderngl",
            "onnx",
            "scikit-learn",
            "scipy>=1.12",
            "timm",
            "transformers",
            "torch>=2.14",
        ],
    },
    entry_points={
        "console_scripts": [
            f"head-body-pose = {PACKAGE}.commands.main:main",
            f"head_body_pose_node = {PACKAGE}.ros.main:combined",
            f"head_tracker_node = {PACKAGE}.ros.main:head_tracker",
            f"orientation_estimator_node = {PACKAGE}.ros.main:orientation_estimator",
            f"attention_node = {PACKAGE}.ros.main:attention",
            f"rig_camera_node = {PACKAGE}.ros.main:rig_camera",
            f"fusion_node = {PACKAGE}.ros.main:fusion",
        ]
    },
)
