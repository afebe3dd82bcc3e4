"""Start the app with its own settings, from any folder."""

import tomllib

from attention.i18n import flatten
from attention.paths import PACKAGE, ROOT


def serve(flags: list[str]) -> int:
    """Start the app. Our settings go first, so that the user's flags win."""
    from streamlit.web.cli import main as streamlit

    config = dict(flatten(tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text("utf-8"))))
    config["server.address"] = "127.0.0.1"
    ours = [
        f"--{name}={str(value).lower() if isinstance(value, bool) else value}"
        for name, value in config.items()
    ]
    return streamlit(["run", str(PACKAGE / "ui" / "server.py"), *ours, *flags], prog_name="streamlit")
