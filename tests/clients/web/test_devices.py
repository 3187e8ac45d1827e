"""One player on two devices, which agree after each change, whether the second was in view or put away."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.players import Person
from tests.support.servers import ADMIN_KEY


def test_a_link_brings_the_player_and_all_their_matches_to_another_device(visit, local_server):
    phone = visit(local_server.url, screen="phone")
    phone.start("binoklis", "invite", name="Ana")
    phone["leave"].wait_for()
    phone.press("home")
    phone.start("binoklis", preset="pinochle")
    phone.wait()
    playing, hand = phone.match_id, phone.cards(".hand")
    phone.press("home", "matches", "tab-profile", "device")
    desktop = visit(phone["device-link"].input_value())
    expect(desktop.page.get_by_role("heading", name="Play here as Ana?")).to_be_visible()
    assert "ctp_" not in desktop.page.url
    desktop.press("accept")
    expect(desktop.page.locator(".row")).to_contain_text(["Your turn", "Waiting for players"])
    expect(desktop[playing]).to_contain_text("Pinochle · Bot")
    desktop.page.goto(f"{local_server.url}/#watch={playing}&token={phone.kept(f'match {playing}')['spectatorToken']}")
    assert desktop.wait() == "turn" and desktop.cards(".hand") == hand


@pytest.fixture(params=["in view", "put away"])
def devices(request, visit, redis_pair):
    """Each has an instance of its own. `change` presses buttons on the first, while the second is in view or not."""
    person = Person(redis_pair[0].api, "Ana")
    first, second = (visit(server.url, person=person) for server in redis_pair)

    def change(work, done):
        second.set_hidden(request.param == "put away")
        work()
        done()
        second.set_hidden(False)

    yield person, first, second, change
    first.forgive()
    second.forgive()


def test_they_agree_on_the_name_and_on_its_deletion(devices, redis_pair):
    person, first, second, change = devices

    def rename(name):
        first["name"].fill(name)
        first.press("save name")

    for player in (first, second):
        player.press("matches", "tab-profile")
    for name, said in (("Ona", "saved"), ("", "removed"), ("Ina", "saved")):
        change(lambda name=name: rename(name), lambda said=said: expect(first.notice).to_contain_text(said))
        expect(second["name"]).to_have_value(name)
        assert person.GetPlayer().player.name == name
    rename("Ana #K7QD")
    expect(first.notice).to_contain_text("That name cannot be used")
    expect(first["name"]).to_have_value("Ina")

    change(lambda: first.press("delete", "yes"), first["play"].wait_for)
    for player in (first, second):
        expect(player.news).to_contain_text("have been deleted")
        assert player.kept("player") is player.kept("name") is None
    second.press("play")
    second.wait()
    guest = second.kept("player")
    assert guest["id"] != person.id and not redis_pair[0].api.GetPlayer(guest["token"]).player.name


def test_they_agree_on_a_match_through_its_start_a_move_an_undo_and_its_end(devices):
    _, first, second, change = devices

    def expect_the_same_table():
        first.wait()
        second.page.wait_for_url(f"**#match={first.match_id}")
        for part in (".others", ".own", ".hand", ".actions"):
            expect(second.page.locator(part)).to_have_text(first.page.locator(part).text_content())
        assert sorted(second.cards(".spread")) == sorted(first.cards(".spread"))

    change(lambda: first.press("invite"), first["leave"].wait_for)
    expect(second["resume"]).to_be_visible()
    change(lambda: first.press("leave"), first["play"].wait_for)
    expect(second["resume"]).to_have_count(0)
    change(lambda: first.press("play"), first.wait)
    second.press("resume")
    for _ in range(2):
        change(first.step, first.wait)
        expect_the_same_table()
    undone = first.match_id
    change(lambda: first.press("undo"), lambda: first.page.wait_for_url(lambda url: undone not in url))
    expect_the_same_table()
    second.page.goto(f"{second.page.url.partition('#')[0]}icon.svg")  # as when a phone discards the page
    undone = first.match_id
    first.step(), first.wait(), first.press("undo")
    first.page.wait_for_url(lambda url: undone not in url)
    second.page.go_back()
    expect_the_same_table()
    undone = second.match_id
    second.press("undo")  # from a device that does not own the match
    first.page.wait_for_url(lambda url: undone not in url)
    expect_the_same_table()

    second.press("home", "matches")
    expect(second.page.locator(".row")).to_have_text([re.compile("Your turn")])
    change(first.resign, first.step)
    expect(second.page.locator(".row")).to_have_text([re.compile("You lost")])


def test_a_page_that_was_closed_when_its_player_was_deleted_says_so_and_keeps_no_name(visit, local_server):
    player = visit(f"{local_server.url}/#profile", person=(person := Person(local_server.api, "Ana")))
    expect(player["name"]).to_have_value("Ana")
    player.page.goto(f"{local_server.url}/icon.svg")
    person.DeletePlayer()
    player.page.goto(f"{local_server.url}/#find=tabinet/2")
    expect(player.news).to_contain_text("have been deleted")
    expect(player["online"]).to_be_visible()
    assert player.kept("player") is player.kept("name") is None
    player.forgive()


def test_a_deletion_is_told_in_another_tab_and_on_a_tournaments_page_and_leaves_a_rivals_table(visit, local_server):
    ana, bo = Person(local_server.api, "Ana"), Person(local_server.api, "Bo")
    table = ana.create(seats=[{}, {"invited_player_id": bo.id}])
    bo.JoinMatch(match_id=table.id)
    rival = visit(f"{local_server.url}/#match={table.id}", person=bo)
    first = visit(f"{local_server.url}/#profile", person=ana)
    second = visit(f"{local_server.url}/#tournament=daily-tablic", person=ana)
    (tab := first.page.context.new_page()).goto(local_server.url)
    expect(rival["seat-0"]).to_contain_text("Ana")
    second["play board"].wait_for()
    first.press("delete", "yes")
    for page in (tab, second.page):
        expect(page.locator("#news")).to_contain_text("have been deleted")
    rival.press("continue")
    expect(rival.page.locator(".table")).not_to_contain_text("Ana")
    for player in (first, second):
        player.forgive()


def test_a_banned_player_can_still_delete_their_data(visit, local_server):
    person = Person(local_server.api)
    local_server.api.SetBan(key=ADMIN_KEY, player_id=person.id, ban={"reason": "spam"})
    player = visit(local_server.url, person=person)
    player.press("matches", "profile")
    expect(player.panel).to_contain_text("banned")
    player.press("delete", "yes")
    expect(player.news).to_contain_text("have been deleted")
    player.forgive()
