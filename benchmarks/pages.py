"""The size of a lecture in one file."""

import tempfile
from pathlib import Path

from attention.lectures.lecture import SHIPPED, lecture_page, shipped
from attention.sentence.examples import examples


def ten_slides() -> str:
    """The first nine examples, three recorded heads among them, and a typed sentence."""
    links = [*(f"example={name}" for name in list(examples())[:9]), "text=ten+small+slides"]
    return "\n---\n".join(f"# A slide\n\nText and $\\sqrt{{d}}$.\n\n[view](?{link})\n" for link in links)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        ten = Path(scratch) / "ten-slides.md"
        ten.write_text(ten_slides(), "utf-8")
        for file in (ten, *(shipped(name, "en") for name in SHIPPED)):
            print(f"{file.name}: {len(lecture_page(file).encode()) / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
