"""Is a coin fair? The smallest whole analysis, which `docs/architecture.md` walks through."""
