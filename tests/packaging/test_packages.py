"""What `./dev package` leaves in build/ runs outside the checkout."""

import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from harness import Cluster, Oracle, spark
from harness.cells import parse_cells
from harness.jvm import ROOT
from harness.program import hbulk
from harness.records import Records
from harness.secure import SecureCluster, SecureOracle

BUILD = ROOT / "build"
RECORDS = Records.random(3000, ["d:a", "e:b"])
MAIN_JOB = """
import hbulk, pyarrow
rows = pyarrow.table({"id": ["a", "b"], "n": [1, 2]})
assert hbulk.build(rows, output="from_python", compression="snappy").cells == 2
assert hbulk.scan("from_python", schema="id,n:bigint").read_all() == rows
"""


def made(pattern):
    return max(BUILD.glob(pattern), key=os.path.getmtime)


def output_of(*words, **more):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **more)
    assert done.returncode == 0, done.stderr[-4000:]
    return done.stdout


def check_main_job(*program):
    """Goes from text to HFiles, to Parquet, and to HFiles again."""
    output_of(
        *program, "build", *RECORDS.write(Path("in.tsv")), "-o", "out", "--compression", "snappy"
    )
    assert parse_cells(output_of(*program, "scan", "out")) == RECORDS.cells
    output_of(*program, "scan", "out", *RECORDS.options[:2], "-o", "rows.parquet")
    output_of(*program, "build", "rows.parquet", *RECORDS.options, "-o", "again")
    assert parse_cells(hbulk("scan", "again").stdout) == RECORDS.cells


@pytest.fixture(autouse=True)
def outside_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)


@pytest.fixture
def unpacked():
    """The tarball's program."""
    with tarfile.open(made("hbulk-*.tar.gz")) as archive:
        archive.extractall("opt")
    [program] = Path("opt").glob("*/bin/hbulk")
    return program


@pytest.fixture
def in_old_root(monkeypatch):
    """Makes this directory a root with glibc 2.28 alone. Returns the words that enter it."""
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    [glibc] = BUILD.glob("portable/tools/*/sysroot/lib64")
    for name in "lib64", "etc", "proc":
        Path(name).mkdir()
    for name in (
        "ld-linux-x86-64",
        *(f"lib{n}" for n in ("c", "m", "dl", "rt", "pthread", "resolv", "nss_files")),
    ):
        for library in glibc.glob(f"{name}.so.[0-9]"):
            shutil.copy(library, "lib64")
    Path("etc/hosts").write_text("127.0.0.1 localhost\n")
    Path("etc/nsswitch.conf").write_text("hosts: files\n")
    enter = 'mount --rbind /proc proc && exec chroot . "$@"'
    return ["unshare", "--map-root-user", "--mount", "sh", "-c", enter, "sh"]


def test_the_old_root_refuses_a_program_of_this_machine(in_old_root):
    shutil.copy(shutil.which("true"), "true")
    done = subprocess.run([*in_old_root, "/true"], capture_output=True, text=True, check=False)
    assert "GLIBC_2.34' not found" in done.stderr


def test_the_tarball_needs_only_an_old_glibc(unpacked, in_old_root):
    program = [*in_old_root, unpacked]
    check_main_job(*program)
    output_of("xz", "in.tsv")
    with Cluster() as cluster, Oracle(cluster.conf_dir) as oracle:
        table, user = oracle.table(), cluster.add_user("alice").user
        shutil.copytree(cluster.conf_dir, "conf")
        to = ["--table", table.name, "--create", "--conf", "conf", "--user", user]
        output_of(*program, "import", "in.tsv.xz", *RECORDS.options, *to)
        table.assert_holds(RECORDS.cells)


def test_the_tarball_has_its_own_tls_and_trusts_the_machines_authorities(unpacked, in_old_root):
    with SecureCluster(tls=True) as cluster, SecureOracle(cluster) as oracle:
        table, user = oracle.create_table("de"), cluster.add_user("alice").name
        shutil.copy(cluster.client.pem, "me.pem")
        Path("etc/pki/tls/certs").mkdir(parents=True)
        shutil.copy(cluster.authority.pem, "etc/pki/tls/certs/ca-bundle.crt")
        to = ["--table", table.name, "--user", user, "--tls-cert", "me.pem"]
        to += ["--master", cluster.addresses["master"]]
        to += ["--webhdfs", "https://" + cluster.addresses["https"]]
        output_of(*in_old_root, unpacked, "import", *RECORDS.write(Path("in.tsv")), *to)
        table.assert_holds(RECORDS.cells)


def test_the_tarball_uses_the_machines_kerberos(unpacked):
    with SecureCluster("authentication") as cluster, SecureOracle(cluster) as oracle:
        table, user = oracle.create_table("de"), cluster.add_user("alice")
        cluster.grant(user, "C", table.name)
        to = ["--table", table.name, "--conf", cluster.conf_dir, *user.options]
        settings = {**os.environ, "KRB5_CONFIG": str(cluster.krb5_conf)}
        output_of(unpacked, "import", *RECORDS.write(Path("in.tsv")), *to, env=settings)
        table.assert_holds(RECORDS.cells)


def test_the_tarball_reaches_sparks_executors_with_its_libraries(unpacked, tmp_path):
    settings = {**os.environ, **spark.environment(tmp_path / "spark")}
    query = "select string(id), id * 2 as n from range(100)"
    output_of(unpacked, "spark", "--sql", query, "-o", "out", env=settings)
    assert len(parse_cells(hbulk("scan", "out").stdout)) == 100


def test_the_tarball_has_a_licence_for_each_library_and_names_no_path_of_this_machine(unpacked):
    tree = unpacked.parent.parent
    licensed = " ".join(os.listdir(tree / "share/doc/hbulk/licences"))
    for name in "arrow", "libcurl", "libstdcxx", "openssl", "snappy", "libxxhash", "nlohmann_json":
        assert name in licensed
    files = (path for path in tree.rglob("*") if path.is_file())
    assert [path for path in files if os.fsencode(f"{ROOT}/") in path.read_bytes()] == []


def test_the_deb_runs_where_it_is_unpacked():
    output_of("dpkg-deb", "--extract", made("hbulk_*.deb"), "root")
    check_main_job("root/usr/bin/hbulk")


@pytest.mark.parametrize("source", ["wheel", "checkout", "git"])
def test_pip_installs_the_package_and_the_command(source):
    wanted = {"wheel": made("hbulk-*.whl"), "checkout": ROOT, "git": f"git+{ROOT.as_uri()}"}[source]
    output_of(sys.executable, "-m", "venv", "fresh")
    output_of("fresh/bin/pip", "install", wanted)
    output_of("fresh/bin/python", "-c", MAIN_JOB)
    check_main_job("fresh/bin/hbulk")
