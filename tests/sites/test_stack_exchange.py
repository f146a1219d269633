import pytest

from outfetch.sites.stack_exchange import API
from testnet.http import Reply

CHALLENGE = Reply("<title>Just a moment...</title>", 403, {"cf-mitigated": "challenge"})
PAGE = "https://stackoverflow.com/questions/7/late"


def item(name, score, body, **more):
    return {"owner": {"display_name": name}, "creation_date": 1772582400, "score": score, "body": body} | more


def wrapped(*items, **more):
    return {"items": items, "has_more": False, "quota_remaining": 290} | more


@pytest.fixture
def sites(sites):
    question = item("Jos&#233;", 1, "<p>Why?</p>", question_id=7, title="&quot;Late&quot;", answer_count=2, tags=["c"])
    first = wrapped(item("bo", 431, "<pre><code>a &lt; b</code></pre>", answer_id=8, is_accepted=True), has_more=True)
    second = wrapped(item(None, -2, "<p>No.</p>", answer_id=9))
    sites.serve(f"{API}/questions/7", wrapped(question))
    sites.serve(f"{API}/questions/7/answers", lambda request: first if request.target.endswith("page=1") else second)
    sites.serve(f"{API}/questions/7/comments", wrapped())
    sites.serve(f"{API}/answers/8;9/comments", wrapped(item("cy", 0, "Thanks", post_id=8, comment_id=3)))
    sites.serve(f"{API}/answers/8", wrapped({"question_id": 7}))
    sites.serve(PAGE, CHALLENGE)
    return sites


async def test_a_challenge_gives_way_to_the_question_its_answers_and_their_comments(sites):
    page = await sites.fetch(PAGE)
    assert page.content == (
        '# "Late"\n\n- Tags: c\n\n**José · 2026-03-04 · 1 vote**\n\nWhy?\n\n'
        "**bo · 2026-03-04 · 431 votes · accepted**\n\n```\na < b\n```\n\n"
        "**cy · 2026-03-04 · reply to bo**\n\nThanks\n\n"
        "**(unsigned) · 2026-03-04 · -2 votes**\n\nNo."
    )
    assert (page.status, page.notes, page.author) == (200, [], "José")


@pytest.mark.parametrize(
    ("url", "site"),
    [
        ("https://math.meta.stackexchange.com/q/7", "math.meta"),
        ("https://ru.stackoverflow.com/a/8/55", "ru.stackoverflow"),
        ("https://mathoverflow.net/questions/7", "mathoverflow.net"),
    ],
)
async def test_each_site_is_named_as_the_api_names_it(sites, url, site):
    sites.serve(url, CHALLENGE)
    assert (await sites.fetch(url)).title == '"Late"'
    assert all(f"?site={site}&" in each for each in sites.asked[1:])


async def test_a_page_that_is_served_costs_no_request(sites):
    assert await sites.reads_the_page_itself("https://stackoverflow.com/questions/7/other")
    assert len(sites.asked) == 1


async def test_a_backoff_ends_the_paging(sites):
    sites.serve(f"{API}/questions/7/answers", wrapped(item("bo", 1, "Yes", answer_id=8), has_more=True, backoff=10))
    assert "1 of the 2 answers are missing" in (await sites.fetch(PAGE)).notes[0]
    assert not [each for each in sites.asked if "page=2" in each]


async def test_when_the_api_refuses_too_the_challenge_is_reported(sites):
    sites.serve(f"{API}/questions/7", Reply('{"error_id": 502, "error_name": "throttle_violation"}', 400))
    page = await sites.fetch(PAGE)
    assert (page.status, "bot challenge" in page.notes[0]) == (403, True)
