"""One real Neo4j for each worker. Each test finds it empty, or with the build that it names."""

import os

import boutique as tiny_shop
import neo4j
import pytest
from click.testing import CliRunner
from hypothesis import settings
from stored_graphs import SavedGraphs

import graphrec
from graphrec.cli import main
from graphrec.loaders.demo_shop import generate_shop
from graphrec.server import Home, java, launch

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True, scope="session")
def _away_from_the_users_data(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("NEO4J_", "GRAPHREC_HOME"))]:
            patch.delenv(name)
        patch.chdir(tmp_path_factory.mktemp("cwd"))
        yield


@pytest.fixture(params=["quick", pytest.param("long", marks=pytest.mark.long)])
def long(request):
    """For a test that tries a few cases in the quick run, and many in the long one."""
    return request.param == "long"


@pytest.fixture(autouse=True, scope="session")
def _servers_for_a_short_life():
    """Java's optimising compiler would cost more time than it saves. So would planning every
    query again whenever a test has emptied the graph.
    """
    never_replan = "dbms.cypher.min_replan_interval=24h\n"
    usual = launch._settings
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(java, "SERVER_FLAGS", (*java.SERVER_FLAGS, "-XX:TieredStopAtLevel=1"))
        patch.setattr(
            launch, "_settings", lambda *given, **more: usual(*given, **more) + never_replan
        )
        yield


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("shared") / "home")
    try:
        home.start()
        yield home
    finally:
        home.stop()


@pytest.fixture(scope="session")
def driver(home):
    address = home.start()
    auth = (address.user, address.password)
    with neo4j.GraphDatabase.driver(
        address.uri, auth=auth, notifications_min_severity="OFF"
    ) as driver:
        yield driver


@pytest.fixture(scope="session")
def saved_graphs(driver):
    return SavedGraphs(driver)


@pytest.fixture
def cypher(request, driver, saved_graphs):
    def run(text, **parameters):
        return [record.data() for record in driver.execute_query(text, parameters).records]

    if "use_build" not in request.fixturenames:
        saved_graphs.clear()
    return run


@pytest.fixture
def shop(home, cypher):
    with graphrec.connect(home.path) as shop:
        yield shop


@pytest.fixture(scope="session")
def generated():
    """Dated ratings, one for each pair of a user and an item, and the catalogue."""
    lines, catalogue = generate_shop(customers=100)
    firsts = lines.drop_duplicates(["user_id", "item_id"], ignore_index=True)
    return firsts[["user_id", "item_id", "rating", "date"]], catalogue[["item_id", "title"]]


@pytest.fixture(scope="session")
def undated(generated):
    """Here `hybrid` has no trails: edges go by Eq 3, and only feedback and requests move them."""
    return generated[0].drop(columns="date"), generated[1]


@pytest.fixture
def use_build(home, saved_graphs, generated, undated):
    """Tests that only read share one graph of the generated shop."""

    def make(method, data):
        shops = {
            "dated": lambda: generated,
            "undated": lambda: undated,
            "orders": lambda: generate_shop(customers=100),
            "boutique": tiny_shop.sources,
        }
        with graphrec.connect(home.path) as shop:
            shop.load(*shops[data]())
            shop.build(method)

    def use(method, data="dated"):
        saved_graphs.put_in_place((method, data), lambda: make(method, data))

    return use


@pytest.fixture
def built(shop, use_build):
    use_build("atsrs")
    return shop


@pytest.fixture(params=["hybrid", pytest.param("atsrs", marks=pytest.mark.long)])
def live(request, shop, use_build):
    use_build(request.param)
    return shop


@pytest.fixture
def served(shop, use_build):
    use_build("hybrid")
    return shop


@pytest.fixture
def boutique(shop, use_build):
    use_build("hybrid", "boutique")
    return shop


@pytest.fixture
def running(boutique, home):
    """The boutique from memory, as the service holds it."""
    with graphrec.connect(home.path) as shop:
        shop.warm(follow=True)
        yield shop


@pytest.fixture
def cli(home, cypher):
    def run(*arguments, home=home.path, env=None):
        where = ["--home", str(home)] if home else []
        return CliRunner().invoke(
            main, [*where, *map(str, arguments)], env=env, catch_exceptions=False
        )

    return run
