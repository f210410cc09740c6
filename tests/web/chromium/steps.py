def sign_in(tab, server, path):
    tab.goto(f"{server.url}/settings?token={server.token}")
    tab.goto(server.url + path)


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()


def follow(tab, name):
    tab.get_by_role("main").get_by_role("link", name=name).first.click()
    tab.wait_for_load_state()
