import re
import shlex
import shutil
from pathlib import Path

from harness.program import hbulk

ROOT = Path(__file__).resolve().parents[2]


def run_commands_of(page, cluster):
    """Runs the commands in the page's first block of them, against the test's cluster."""
    block = re.search(r"(^    hbulk .*\n)+", (ROOT / page).read_text(), re.MULTILINE)[0]
    block = block.replace("/etc/hbase/conf", str(cluster.conf_dir))
    block = block.replace("zk1,zk2,zk3", cluster.addresses["zookeeper"])
    block = block.replace("nn1:9870", cluster.addresses["webhdfs"])
    return [hbulk(*shlex.split(line)[1:]).stdout for line in block.splitlines()]


def test_the_readmes_commands_load_the_example(cluster, user):
    shutil.copy(ROOT / "examples/people.csv", ".")
    *_, found = run_commands_of("README.md", cluster)
    assert {line.split("\t")[0] for line in found.splitlines()} == {"Lisbon_p-1042"}
    assert hbulk("scan", "--table", "people").stdout == hbulk("scan", "out").stdout != ""


def test_the_loading_guides_commands_fill_one_table(cluster, user):
    Path("orders.csv").write_text("id,qty\n" + "".join(f"o{i},{i}\n" for i in range(16)))
    hbulk("build", "-", "--columns", ":key,d:qty", "-o", "out", stdin=b"late\t1\n")
    run_commands_of("docs/loading.md", cluster)
    assert len(hbulk("splits", "--table", "shop:orders").stdout.splitlines()) == 15
    assert len(hbulk("scan", "--table", "shop:orders").stdout.splitlines()) == 17
