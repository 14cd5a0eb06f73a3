"""Take the README's pictures from the real app: python -m tools.gallery"""

from pathlib import Path

from tools.picture import taken

FOLDER = Path(__file__).parent.parent / "docs" / "pictures"
PICTURES = {
    "stepper": ("viterbi-decoding", ["]", "]", "space", "space"]),
    "diagnosis": ("explore:viterbi", ["space", "space", "space", "t", "=0.0696", "enter"]),
}

if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, (start, keys) in PICTURES.items():
        (FOLDER / f"{name}.svg").write_text(taken(start, (80, 24), keys, "dark")[0], "utf-8")
