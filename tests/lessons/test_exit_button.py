from lesson_walks import FILES, begin, marked, predict


def test_the_exit_button_counts_as_the_action_that_a_page_asks_for(open_window):
    window = begin(open_window, next(path for path in FILES if "policy-gradients" in path.stem))
    assert window.context.lesson.page.action == "right"
    predict(window, 1)
    window.click("act right")
    window.until(lambda: window.ui.find("act exit"))
    window.click("act exit")
    assert marked(window).right and window.run.steps == 2
