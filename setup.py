"""What pre-commit installs from this repository: nothing but a dependency on the wheel of the same version."""

import re
from pathlib import Path

from setuptools import setup

MANIFEST: str = Path(__file__).with_name("Cargo.toml").read_text(encoding="utf-8")
VERSION: str = re.findall(r'^version = "(.*)"', MANIFEST, re.MULTILINE)[0]

setup(name="ctxplan-pre-commit", version=VERSION, install_requires=[f"ctxplan=={VERSION}"], packages=[])
