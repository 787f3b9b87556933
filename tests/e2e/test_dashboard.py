"""The dashboard, in a browser."""

import sqlite3
from contextlib import closing

import onnx
import pytest
from browsing import Browser
from running import CORPUS, OLD_ORT, aimed, faulty, findings, harness, is_int8_clamping
from selenium.webdriver.support.ui import WebDriverWait

HOSTILE = "<script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\">"


def rename_output(store, finding):
    with closing(sqlite3.connect(store)) as database, database:
        rows = database.execute("SELECT rowid, model FROM variants WHERE finding = ?", [finding])
        for row, stored in rows.fetchall():
            model = onnx.load_from_string(stored)
            model.graph.node[-1].output[0] = model.graph.output[0].name = HOSTILE
            update = "UPDATE variants SET model = ?1, ops = ?2, culprit = ?2 WHERE rowid = ?3"
            database.execute(update, [model.SerializeToString(), HOSTILE, row])


@pytest.fixture(scope="module")
def night(tmp_path_factory):
    folder = tmp_path_factory.mktemp("night")
    store = folder / "store.db"
    aimed(faulty("operands-swapped"), store, "Sub", status=1)
    [swapped] = findings(store)
    rename_output(store, swapped["id"])
    harness("triage", swapped["id"], "--note", HOSTILE, "--store", store)
    aim = ["--types", "float32,int8", "--nodes", 4]
    aimed(OLD_ORT, store, "DequantizeLinear,Reshape", *aim, cases=400, status=1)
    harness("conform", CORPUS / "headline", "-b", "cpu", "--store", store)
    harness("conform", CORPUS / "headline", "-b", OLD_ORT, "--store", store, status=1)
    harness("conform", CORPUS / "not-a-bug", "-b", "cpu", "--store", store)
    harness("report", "--store", store, "--out", folder / "the site")
    with Browser() as browser:
        yield browser, folder / "the site", findings(store), swapped["id"]


def test_the_pages(night):
    """One test, since the browser and the night are dear to start in each of pytest's workers."""
    for check in (
        show_the_news,
        search_and_sort,
        show_a_finding,
        compare_backends,
        keep_text_text,
        fit_a_phone,
    ):
        check(*night)


def show_the_news(browser, site, found, swapped):
    news = browser.visit(site)
    assert "What to fix today" in news and swapped not in news
    cards = [card.text for card in browser.all(".culprit")]
    assert len(cards) == len({(f["backend"], f["culprit"] or f["id"]) for f in found})
    assert found[0]["headline"] in cards[0]
    assert any(card.startswith("QDQPropagationTransformer") for card in cards)
    assert "DequantizeLinear" in browser.visit(site, "coverage")
    assert "2/2" in browser.visit(site, "conformance")
    browser.visit(site, "trends")
    assert browser.all("main svg")


def search_and_sort(browser, site, found, swapped):
    browser.visit(site, "findings")
    assert [link.text for link in browser.all("tbody a")] == [f["id"] for f in found]
    browser.visit(site, "findings?needs=negative-inputs&severity=critical")
    wanted = [
        f["id"] for f in found if "negative-inputs" in f["needs"] and f["severity"] == "critical"
    ]
    assert wanted and [link.text for link in browser.all("tbody a")] == wanted
    browser.visit(site, "findings?sort=id")
    assert [link.text for link in browser.all("tbody a")] == sorted(f["id"] for f in found)
    browser.all("input")[0].send_keys("FAULTY script")
    assert [link.text for link in browser.all("tbody a")] == [swapped]


def show_a_finding(browser, site, found, swapped):
    [int8] = filter(is_int8_clamping, found)
    page = browser.visit(site, f"finding/{int8['id']}")
    assert "After QDQPropagationTransformer" in page and "ort 1.25.1" in page
    assert len(browser.all(".figures svg")) == 3
    assert [link.text for link in browser.all("a[download]")] == [
        "model.onnx",
        "repro.py",
        "report.md",
    ]


def compare_backends(browser, site, found, swapped):
    assert OLD_ORT not in browser.visit(site, "scoreboard")
    browser.all("select")[0].send_keys("headline")
    WebDriverWait(browser, 30).until(lambda _: OLD_ORT in browser.all("main")[0].text)
    first, second = (row.text.split()[:4] for row in browser.all("tbody tr")[:2])
    assert first == ["cpu", "4", "0", "0"] and second[0] == OLD_ORT and int(second[2]) > 0
    browser.visit(site, "scoreboard?suite=headline&type=int8")
    assert [cell.text for cell in browser.all("section:first-of-type td:first-child")] == ["int8"]
    assert "wrong on another" in browser.visit(site, "portability?suite=headline")
    assert [row.text.split()[-2:] for row in browser.all("tbody tr")] == [["cpu", OLD_ORT]]


def keep_text_text(browser, site, found, swapped):
    for page in ("", "findings", f"finding/{swapped}"):
        assert "<script>" in browser.visit(site, page)
        assert browser.title != "ran" and not browser.all("main script, main img")
    assert "<script>" in browser.all(".figures svg")[0].get_attribute("textContent")


def fit_a_phone(browser, site, found, swapped):
    colours = set()
    for scheme in ("light", "dark"):
        browser.imitate(375, 700, scheme)
        for page in (
            "",
            "findings",
            f"finding/{swapped}",
            "trends",
            "coverage",
            "conformance",
            "scoreboard",
            "portability",
        ):
            browser.visit(site, page)
            assert browser.execute_script("return document.documentElement.scrollWidth") <= 375, (
                page
            )
        colours.add(browser.all("body")[0].value_of_css_property("color"))
    assert len(colours) == 2
