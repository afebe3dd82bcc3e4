"""Weights and NumPy files in the app."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.screen import (
    cells,
    choose,
    download,
    enter,
    error,
    expect_cells,
    expect_link,
    flip,
    labels,
    press,
    segment,
    share,
    upload,
    widget,
)
from tests.support import saved_by

WEIGHTS = np.random.default_rng(0).dirichlet(np.ones(4), (2, 1, 3, 4))


def weights_tab(visit):
    page = visit("/?example=kucing&mask=causal&stage=scores&compare=mask")
    widget(page, "open_editor").get_by_role("button").click()
    segment(page, "mode", "Weights or NumPy files")
    return page


def test_pasted_weights_replace_the_board_until_another_sentence_does(visit):
    page = weights_tab(visit)
    enter(page, "weights", "cat 0.5 0.9\nsat 0.5 0.1")
    expect_cells(page, [0.5, 0.9, 0.5, 0.1])
    expect(page.locator(".ae-notices")).to_contain_text("wrong axis")
    expect(page.locator(".ae-board").get_by_role("switch")).to_have_count(0)
    enter(page, "weights", "cat 0.5 oops\nsat 0.5 0.1")
    expect(error(page)).to_contain_text("oops")
    expect_cells(page, [0.5, 0.9, 0.5, 0.1])

    choose(page, "example", "kucing")
    expect(labels(page).first).to_have_text("kucing")
    press(page, "Show this again")
    expect(labels(page)).to_have_text(["cat", "sat"])
    share(page, "Files")
    assert b'"labels":["cat","sat"]' in download(page, "Save as a web page")


@pytest.mark.slow
def test_a_head_is_chosen_from_a_file_and_q_k_v_get_the_switches(visit):
    page = weights_tab(visit)
    upload(page, "weights_upload", "all.npy", saved_by(np.save, WEIGHTS))
    expect_cells(page, WEIGHTS[0, 0, 0].ravel())
    enter(page, "weights_head", "2")
    expect_cells(page, WEIGHTS[0, 0, 2].ravel())

    zeros = np.zeros((3, 1))
    upload(page, "weights_upload", "qkv.npz", saved_by(np.savez, q=zeros, k=zeros, v=[[3], [6], [9]]))
    segment(page, "stage", "Output")
    expect(cells(page)).to_have_text(["3.00", "4.50", "6.00"])
    flip(page, "mask")
    expect_cells(page, [6, 6, 6])
    expect_link(page, data=r"[\w-]+")
