"""Writes a folder from which verl can be launched: the starts to train and validate on, and its config."""

import argparse
import json
import sys
from pathlib import Path

from ..address import GymError, locate
from ..rollout import GAMES
from . import AGENT, rows


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m socialrl.verl", description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder, which every node must see at the same path")
    parser.add_argument("--url", help="where every node reaches `gym serve` (default: GYM_URL, or this machine)")
    parser.add_argument("--games", default=",".join(GAMES), help="with commas between (default: the six)")
    parser.add_argument("--train", type=int, default=5000, metavar="N", help="starts a game (default: %(default)s)")
    parser.add_argument("--val", type=int, default=60, metavar="N", help="starts a game (default: %(default)s)")
    options = parser.parse_args()
    folder = options.folder.resolve()
    if min(options.train, options.val) < 1:
        parser.error("--train and --val must be at least 1")
    if unknown := {game.strip() for game in options.games.split(",")} - {*GAMES, "support"}:
        print(f"warning: the gym has no {', '.join(sorted(unknown))} of its own, so its --games must add that", file=sys.stderr)
    try:
        url = locate(options.url).geturl()
        folder.mkdir(parents=True)
    except (GymError, OSError) as error:
        parser.error(f"{folder} already exists: name a new folder" if isinstance(error, FileExistsError) else str(error))

    for split, n in {"train": options.train, "val": options.val}.items():
        with (folder / f"{split}.jsonl").open("w") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows(n, options.games, split=split))
    loop = f"- name: {AGENT}\n  _target_: socialrl.verl.loop.GymLoop\n  url: {json.dumps(url)}\n  max_reply_tokens: 384\n"
    (folder / "loop.yaml").write_text(loop)
    (folder / "ppo.yaml").write_text(Path(__file__).with_name("ppo.yaml").read_text().replace("FOLDER", json.dumps(str(folder))))
    print(f"Launch with: python -m verl.trainer.main_ppo --config-path {folder} --config-name ppo")


main()
