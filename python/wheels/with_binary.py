"""Puts the gym's binary into the wheel, for the platform of GOOS and GOARCH, or else for this one."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The binary is static, so any Linux will do. Go itself needs macOS 12.
PLATFORM_TAGS = {
    "linux/amd64": "manylinux_2_17_x86_64",
    "linux/arm64": "manylinux_2_17_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}


class WithBinary(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        source = Path(self.root).parent
        if version == "editable" or not shutil.which("go") or not (source / "go.mod").is_file():
            if os.environ.get("GOOS"):
                raise RuntimeError("a wheel for GOOS needs Go, and the whole repository")
            self.app.display_warning("Without Go this wheel has the learner and the adapters, and no gym.")
            return
        platform = "/".join(subprocess.check_output(["go", "env", "GOOS", "GOARCH"], cwd=source, text=True).split())
        name = "socialrl.exe" if platform.startswith("windows") else "socialrl"
        binary = str(Path(self.scratch.name, name))
        build = ["go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, "./cmd/gym"]
        subprocess.run(build, cwd=source, env=os.environ | {"CGO_ENABLED": "0"}, check=True)
        build_data["force_include"][binary] = f"socialrl/bin/{name}"
        build_data["pure_python"] = False
        if platform in PLATFORM_TAGS:
            build_data["tag"] = f"py3-none-{PLATFORM_TAGS[platform]}"
        else:
            build_data["infer_tag"] = True

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
