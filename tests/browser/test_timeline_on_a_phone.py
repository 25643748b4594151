WEEK_S = 7 * 86_400


def test_fingers_zoom_and_drag_the_timeline_and_the_other_plots_follow(site, page):
    pass
