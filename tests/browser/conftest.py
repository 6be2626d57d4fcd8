import pytest


@pytest.fixture(scope="module")
def session(browser, server):
    with browser.new_context() as context:
        context.new_page().goto(server.sign_in_link())
        return context.storage_state()


@pytest.fixture
def researcher(browser, server, session):
    """A signed-in page. Any error in its console, such as a blocked script, fails the test."""
    context = browser.new_context(storage_state=session)
    page, errors = context.new_page(), []
    page.set_default_timeout(120_000)
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: "Content Security" in message.text and errors.append(message.text))
    page.goto(server.address)
    yield page
    context.close()
    assert errors == []
