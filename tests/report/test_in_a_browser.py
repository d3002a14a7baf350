import re

import pandas as pd
from browsing import assert_readable, opened


def test_nothing_is_clipped_or_too_small_at_any_width_or_in_print(finished, browser):
    assert_readable(browser, finished.folder / "results/report.html")


def test_the_first_screen_answers_both_questions_and_links_to_the_evidence(finished, browser):
    with opened(browser, finished.folder / "results/report.html") as page:
        assert page.locator("#summary").bounding_box()["height"] < 780
        said = page.inner_text("#summary")
        assert all(word in said for word in ("pydocs", "models/tiny", "flat by construction"))
        for answer in page.locator("#summary .answer").all():
            assert answer.inner_text().removesuffix(" Evidence") in finished.printed
        page.get_by_role("link", name="Evidence").first.click()
        assert abs(page.locator("#corpus-pydocs").bounding_box()["y"]) < 5


def test_a_token_is_found_with_its_curvature_and_downloads_are_whole(finished, browser):
    folder = finished.folder / "results"
    words = finished.read("corpora/pydocs/vocabulary.json")
    token = str(words["id"][words["text"].index(" the")])
    edges = pd.read_parquet(folder / "corpora/pydocs/edges.parquet")
    own = edges[(edges.source == token) | (edges.target == token)].ollivier
    with opened(browser, folder / "report.html") as page:
        page.fill(".explorer input", "THE")
        expected = f"Its {len(own)} edges have a mean curvature of {own.mean():+.3f}"
        assert expected.replace("-", "−") in page.inner_text(".found")
        assert page.locator(".plot .scatterlayer .trace").count() == 4
        neighbour = page.locator(".found li button").first
        name = neighbour.text_content()
        neighbour.click()
        assert page.text_content(".found code") == name

        def saved(name):
            with page.expect_download() as download:
                page.locator(f"a[download='{name}']").first.click()
            return download.value.path()

        for name in "verdicts.pdf", "verdicts.svg":
            assert saved(name).read_bytes() == (folder / "figures" / name).read_bytes()
        test = finished.read("corpora/pydocs/curvature_results.json")["controls"]["rewired"]["mean"]
        assert pd.read_csv(saved("table.csv")).iloc[0, 1] == round(test["difference"], 4)
        assert re.search(r"Mean \$\\kappa\$ & .* \\\\\n", saved("table.tex").read_text())
        assert "40,000 tokens of pydocs" in saved("methods.txt").read_text()
