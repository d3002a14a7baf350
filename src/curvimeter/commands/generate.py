"""Write the checkout's generated files. With `--check`, fail if one is stale instead."""

import sys

from curvimeter.commands.layout import params_text
from curvimeter.pipeline.generated import dvc_file, rule_files
from curvimeter.pipeline.stage import TEMPLATE
from curvimeter.toolkit.pages import HEADLINES

if __name__ == "__main__":
    files = {"params.yaml": params_text(), "dvc.yaml": dvc_file(HEADLINES), **rule_files()}
    for name, text in files.items():
        if not (TEMPLATE / name).exists() or (TEMPLATE / name).read_text("utf-8") != text:
            if "--check" in sys.argv:
                sys.exit(f"{name} is stale. Run `make generate`.")
            (TEMPLATE / name).write_text(text, "utf-8")
