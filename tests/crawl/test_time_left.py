import logging


def test_the_time_left_is_that_of_the_crowded_address(web, workspace):
    """Its 100 sites take 0.04 s each, one after another, so no more than 25 are done in a second."""
    quick, crowded = [f"quick{n}.test" for n in range(400)], [f"crowd{n}.test" for n in range(100)]
    for name in crowded:
        web.site(name, delay=0.02, tls=None)
    workspace.configure(connections_per_address=1, connection_protocol="http")
    workspace.zone(*quick, *crowded)
    shown = []

    class Watcher(logging.Handler):
        def emit(self, record):
            stage = record.msg
            if stage.name == "Crawling" and 410 < stage.done < 470:
                shown.append(stage.seconds_left / (500 - stage.done))

    logging.getLogger("zfse.progress").addHandler(watcher := Watcher())
    try:
        workspace.run()
    finally:
        logging.getLogger("zfse.progress").removeHandler(watcher)
    assert shown and min(shown) > 0.025
