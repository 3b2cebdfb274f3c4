"""What `importtsv`, `completebulkload`, `hive`, `pig` and `sqoop` do before they need a cluster."""

import shlex
import shutil
from pathlib import Path

import pytest

from harness.cells import shown
from harness.databases import MariaDb, Sqlite
from harness.jvm import site_xml
from harness.program import build, hbulk, scan
from harness.records import TIMESTAMP

HANDLER = "STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'"
INSERT = "INSERT INTO h SELECT * FROM s;"
COLUMNS = "-Dimporttsv.columns=HBASE_ROW_KEY,d:v"
TO_FILES = ["-Dimporttsv.bulk.output=out", "t", "in"]
LOAD = "a = LOAD 'in' USING PigStorage(',') AS (k, v:int);"
STORE = "STORE a INTO 't' USING HBaseStorage('d:v');"
TARGET = ["--hbase-table", "t", "--column-family", "d"]
SQOOP = ["sqoop", "import", *TARGET, "--table", "orders", "--hbase-row-key", "id"]
MYSQL = [*SQOOP, "--connect", "jdbc:mysql://db.invalid/shop"]
SECRET = "s3cret"


@pytest.fixture(autouse=True)
def no_cluster(in_scratch_directory, monkeypatch):
    for name in "HBASE_CONF_DIR", "HADOOP_CONF_DIR", "HBULK_ODBC_PASSWORD":
        monkeypatch.delenv(name, raising=False)
    Path("in").write_text("k,007\n")


def explained(*words):
    return [shlex.split(line)[1:] for line in hbulk(*words, "--explain").stdout.splitlines()]


def option(command, name):
    return command[command.index(name) + 1]


def cells_of(*words):
    """The cells of the one import that --explain prints, sent to files instead of its table."""
    [[name, *plain]] = explained(*words)
    assert name == "import"
    at = plain.index("--table")
    plain = [word for word in plain[:at] + plain[at + 2 :] if word != "--create"]
    return shown(build(Path("out"), *plain, "--overwrite").scan())


def why_refused(*words):
    printed = hbulk(*words, "--explain", status=2)
    assert printed.stdout == ""
    return printed.stderr


def tables(source="k string, v int", target=None, mapping=":key,d:v", more="", path="in"):
    return f"""CREATE TABLE s ({source}) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';
        LOAD DATA LOCAL INPATH '{path}' INTO TABLE s;
        CREATE TABLE h ({target or source}) {HANDLER}
        WITH SERDEPROPERTIES ('hbase.columns.mapping' = '{mapping}' {more});"""


@pytest.mark.parametrize("separator", ["\t", ",", "'", " ", "\\", "-", "\x01", "$", "t"])
def test_the_explained_command_makes_the_same_files(separator):
    Path("in").write_text(f"k{separator}007{separator}\nshor{separator}\nbad\n")
    job = ["importtsv", "-D", "importtsv.columns=HBASE_ROW_KEY,d:it's #1,e", "--lenient"]
    job += [f"-Dimporttsv.separator={separator}", f"-Dimporttsv.timestamp={TIMESTAMP}", *TO_FILES]
    [plain] = explained(*job)
    assert not Path("out").exists()
    hbulk(*job)
    direct = scan("out")
    assert shown(direct) == ["k d:it's #1=007", "k e:=", "shor d:it's #1="]
    shutil.rmtree("out")
    Path("out.rejects").unlink()
    hbulk(*plain)
    assert scan("out") == direct


def test_a_bad_line_stops_import_tsv_until_it_is_allowed():
    Path("in").write_text("a\t1\nb\t2\t3\n\t4\nc\t5\n")
    message = hbulk("importtsv", COLUMNS, *TO_FILES, status=1).stderr
    assert "in, line 2" in message
    strict = ["-Dimporttsv.skip.bad.lines=false", "--lenient"]
    hbulk("importtsv", COLUMNS, *strict, *TO_FILES, status=1)
    assert not Path("out").exists()

    hbulk("importtsv", COLUMNS, "-Dimporttsv.skip.bad.lines=true", *TO_FILES)
    assert shown(scan("out")) == ["a d:v=1", "c d:v=5"]
    assert Path("out.rejects").read_text() == "b\t2\t3\n\t4\n"


def test_the_last_of_two_values_wins_unless_the_user_says_otherwise():
    Path("in").write_text("k\t1\nk\t2\n")
    assert cells_of("importtsv", COLUMNS, "t", "in") == ["k d:v=2"]
    assert cells_of("importtsv", COLUMNS, "t", "in", "--duplicates", "first") == ["k d:v=1"]


def test_options_that_tune_the_old_engine_change_nothing():
    tuning = ["-Dmapreduce.map.memory.mb=4096", "-libjars", "a.jar"]
    for job, more in [
        (["importtsv", COLUMNS, "t", "in"], ["-Dimporttsv.log.bad.lines=true"]),
        (["completebulkload", "out", "t"], ["-Dalways.copy.files=true"]),
        (["hive", "-e", tables() + INSERT], ["-S", "--hiveconf", "hive.execution.engine=tez"]),
        (["pig", "-e", LOAD + STORE], ["-x", "tez", "-stop_on_failure"]),
        (MYSQL, ["-m", 8, "--fetch-size", 100, "--hbase-bulkload", "--null-string", "\\N"]),
    ]:
        assert explained(*job, *tuning, *more) == explained(*job) != []


def test_later_site_files_and_properties_outrank_earlier_ones():
    Path("conf").mkdir()
    Path("conf/core-site.xml").write_text(site_xml({"fs.defaultFS": "hdfs://a.invalid"}))
    Path("job.xml").write_text(site_xml({"fs.defaultFS": "hdfs://b.invalid"}))
    job = ["completebulkload", "out", "t", "--user", "ann"]
    for host, words in {
        "a": ["--conf", "conf"],
        "b": ["--conf", "job.xml", "--conf", "conf"],
        "c": ["--property", "fs.defaultFS=hdfs://c.invalid", "--conf", "job.xml"],
        "d": ["-Dfs.defaultFS=hdfs://d.invalid", "--conf", "conf"],
    }.items():
        assert explained(*job, *words)[0][:2] == ["load", f"hdfs://{host}.invalid/user/ann/out"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        *(
            (word.removeprefix("-D").partition("=")[0], [*job, word])
            for job, lacking in [
                (
                    ["importtsv", COLUMNS, "t", "in"],
                    "-Dimporttsv.mapper.class=com.example.Mapper -Dimporttsv.seperator=, "
                    "-Dtextinputformat.record.delimiter=| -Dno.strict=true "
                    "-Dhbase.mapreduce.hfileoutputformat.compaction.exclude=true",
                ),
                (
                    ["completebulkload", "out", "t"],
                    "-loadTable -Dignore.unmatched.families=yes --skip-empty "
                    "-Dhbase.loadincremental.fail.if.need.split.hfile=true",
                ),
                (
                    MYSQL,
                    "--incremental=append --map-column-java=id=String --as-avrodatafile "
                    "--hive-import -Dsqoop.bigdecimal.format.string=false",
                ),
            ]
            for word in lacking.split()
        ),
        ("HBASE_CELL_VISIBILITY", ["importtsv", f"{COLUMNS},HBASE_CELL_VISIBILITY", "t", "in"]),
        ("HBASE_ROW_KEY", ["importtsv", "-Dimporttsv.columns=d:a,d:b", "t", "in"]),
        ("importtsv.columns", ["importtsv", "t", "in"]),
        ("--odbc-driver", [*SQOOP, "--connect", "jdbc:netezza://db.invalid:5480/sales"]),
        ("--column-family", ["sqoop", "import", "--connect", "shop", "--hbase-table", "t"]),
        ("import", ["sqoop", "export", "--connect", "shop"]),
        ("DISTINCT", ["pig", "-e", f"{LOAD} a = DISTINCT a; {STORE}"]),
        ("JsonLoader", ["pig", "-e", f"a = LOAD 'in' USING JsonLoader(); {STORE}"]),
        ("-tagFile", ["pig", "-e", f"a = LOAD 'in' USING PigStorage(',', '-tagFile'); {STORE}"]),
        ("bigdecimal", ["pig", "-e", f"a = LOAD 'in' AS (k, v:bigdecimal); {STORE}"]),
        ("my.Caster", ["pig", "-e", LOAD + STORE.replace("')", "', '-caster my.Caster')")]),
        ("qualifier", ["pig", "-e", LOAD + STORE.replace("d:v", "d:$qualifier")]),
        ("DROP TABLE", ["hive", "-e", tables() + "DROP TABLE h"]),
        ("LOAD DATA", ["hive", "-e", tables() + "LOAD DATA INPATH 'in' INTO TABLE h"]),
        ("key.class", ["hive", "-e", tables(more=", 'hbase.composite.key.class' = 'my.Key'")]),
    ],
    ids=lambda value: value if isinstance(value, str) else value[0],
)
def test_what_would_change_the_result_is_refused_by_name(name, words):
    assert name in why_refused(*words)


@pytest.mark.parametrize(
    ("columns", "mapping", "reason"),
    [
        ("k int, v int", "", "at least one column"),
        ("k int", ":key", "at least one column"),
        ("k int, v int", ":key,d", "one colon"),
        ("k int, v int", ":key,d:a:b", "one colon"),
        ("k int, v int", ":key,d:a,d:b", "2 columns, but hbase.columns.mapping has 3"),
        ("k int, v int, w int", "d:a", "3 columns, but hbase.columns.mapping has 2"),
        ("k int, v string", ":key,d:", "must be mapped to a map"),
        ("k int, v int", ":key,d:v#x", "'x'"),
        ("k int, v map<int,int>", ":key,d:#b", "#s:b"),
        ("k int, v date", ":key,d:v#b", "date"),
        ("k int, v int, t string", ":key,d:v,:timestamp", "bigint"),
    ],
)
def test_hives_mapping_errors_come_with_their_statement(columns, mapping, reason):
    message = why_refused("hive", "-e", tables(columns, mapping=mapping) + INSERT)
    assert reason in message and "line 3, column 9" in message


@pytest.mark.parametrize(
    ("tool", "script", "place", "found"),
    [
        ("hive", "-- a; b\nCREATE TABLE t (a int,\n  b int\n  c int);", "4, column 3", "c int"),
        ("hive", "USE x;\r\n\r\nLOAD DATA INPATH in INTO TABLE t", "3, column 18", "in INTO"),
        ("hive", "USE x;\n  CREAT TABLE t (a int)", "2, column 3", "CREAT"),
        ("hive", "CREATE TABLE t (a int)\nLOCATION '/open;", "2, column 10", "/open"),
        ("pig", "/* a\nb */ a = LOAD 'in'\nSTORE a INTO 't';", "3, column 1", "STORE"),
        ("pig", "%default x 1\na = LOAD 'in' AS (k v);", "2, column 21", "v)"),
        ("pig", f"{LOAD}\n\n  STORE b INTO 't' USING HBaseStorage('d:v');", "3, column 3", "'b'"),
    ],
)
def test_a_syntax_error_shows_its_line_and_column(tool, script, place, found):
    Path("job").write_text(script)
    message = why_refused(tool, "-f", "job")
    assert f"job: line {place}:" in message and found in message


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        (
            "int",
            {"007": "7", "+7": "7", "-1.9": "-1", ".5": "0", "": None, " 7": None, "1e3": None},
        ),
        ("tinyint", {"127": "127", "128": None, "\\N": None}),
        ("double", {"1.50": "1.5", " 1 ": "1.0", "1e7": "1.0E7", "NaN": "NaN", "inf": None}),
        ("boolean", {"TRUE": "true", "1": None, "t": None}),
        ("decimal(5,2)", {"1.5": "1.50", "1.005": "1.01", "1234.5": None}),
        ("date", {"2020-1-2": "2020-01-02", "2020-01-02 03:04:05": None}),
        ("timestamp", {"2020-01-02 03:04:05.120": "2020-01-02 03:04:05.12", "2020-01-02": None}),
        ("char(3)", {"a": "a  ", "abcd": "abc"}),
        ("string", {"": "", "007": "007", '"': '"', "\\N": None}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_lenient_hive_stores_what_hive_would(kind, texts):
    Path("in").write_text("".join(f"{row},{text}\n" for row, text in enumerate(texts)))
    assert cells_of("hive", "-e", tables(f"k int, v {kind}") + INSERT, "--lenient") == [
        f"{row} d:v={value}" for row, value in enumerate(texts.values()) if value is not None
    ]


@pytest.mark.parametrize(
    ("source", "target", "text", "stored"),
    [
        ("string", "int", "007", "7"),
        ("int", "string", "007", "7"),
        ("int", "bigint", "007", "7"),
        ("int", "double", "007", "7.0"),
        ("varchar(3)", "string", "abcdef", "abc"),
        ("tinyint", "int", "300", None),
        ("int", "double", "1.9", "1.0"),
        ("int", "float", "1e3", None),
        ("int", "decimal(5,2)", "1.90", "1.00"),
        ("tinyint", "decimal(5,0)", "300", None),
    ],
)
def test_hive_reads_a_value_as_its_own_type_before_the_cast(source, target, text, stored):
    Path("in").write_text(f"k,{text}\n")
    script = tables(f"k string, v {source}", f"k string, v {target}") + INSERT
    expected = [f"k d:v={stored}"] if stored else []
    assert cells_of("hive", "-e", script, "--lenient") == expected


def test_hive_stops_where_it_would_lose_a_value():
    Path("in").write_text("a,1\nb,x\n")
    script = "SET hive.hbase.generatehfiles=true; SET hfile.family.path=out/d;" + INSERT
    Path("tables.hql").write_text(tables())
    message = hbulk("hive", "-i", "tables.hql", "-e", script, status=1).stderr
    assert "in, line 2" in message and "--lenient" in message
    hbulk("hive", "-i", "tables.hql", "-e", script, "--lenient")
    assert shown(scan("out")) == ["a d:v=1"]


@pytest.mark.parametrize(
    "statements",
    [
        "insert overwrite table default.H select * from `s` -- it's all; done",
        "FROM s x INSERT INTO TABLE h SELECT x.k, x.V AS value",
        "INSERT INTO h (v, k) SELECT v, k FROM s",
        "SET hivevar:to=h; INSERT INTO ${to} SELECT * FROM ${hiveconf:source}",
        f"ADD JAR /lib/handler.jar; DROP TABLE IF EXISTS old; {INSERT} DROP TABLE s;;",
        f"{INSERT} quit;",
        "INSERT INTO h SELECT * FROM s CLUSTER BY k",
    ],
)
def test_hive_takes_each_way_of_writing_an_insert(statements):
    assert cells_of("hive", "-hiveconf", "source=s", "-e", tables() + statements) == ["k d:v=7"]


def test_hive_reads_a_text_table_as_it_is_declared():
    Path("data").mkdir()
    Path("data/000000_0").write_text("k;v;m\na;x\\;y;p:1|q:2\nb;-;p:3\nc\n")
    script = f"""CREATE EXTERNAL TABLE s (k string COMMENT 'a;b', v string, m map<string,int>)
        ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\073' ESCAPED BY '\\\\'
        COLLECTION ITEMS TERMINATED BY '124' MAP KEYS TERMINATED BY ':' NULL DEFINED AS '-'
        STORED AS TEXTFILE LOCATION 'data' TBLPROPERTIES ('skip.header.line.count' = '1');
        CREATE TABLE h (k string, v string, m map<string,int>) {HANDLER}
        WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key, d:v, e:pre.*#s:b'); {INSERT}"""
    assert cells_of("hive", "-e", script) == [
        *("a d:v=x;y", "a e:p=\0\0\0\1", "a e:q=\0\0\0\2", "b e:p=\0\0\0\3"),
    ]


@pytest.mark.parametrize(
    ("delimiter", "byte"),
    [("þ", 0xFE), ("\\u00FE", 0xFE), ("-2", 0xFE), ("§", 0xA7), ("€", 0xAC), ("\\u20ac", 0xAC)],
)
def test_a_delimiter_is_the_low_byte_of_its_character(delimiter, byte):
    Path("in").write_bytes(b"k\xc3%c007\n" % byte)
    script = tables().replace("BY ','", f"BY '{delimiter}'") + INSERT
    assert cells_of("hive", "-e", script) == ["k\xc3 d:v=7"]
    if delimiter != "-2":
        assert cells_of("pig", "-e", LOAD.replace("','", f"'{delimiter}'") + STORE) == [
            "k\xc3 d:v=7"
        ]


def test_a_collection_in_a_familys_map_has_hives_third_separator():
    Path("in").write_text("k,p\x031\x042\n")
    script = tables("k string, m map<string,array<int>>", mapping=":key,d:") + INSERT
    assert cells_of("hive", "-e", script) == ["k d:p=1\x042"]


def test_a_map_in_one_cell_keeps_the_first_entry_for_a_key():
    Path("in").write_text("k,1\x03a\x0201\x03b\x02\\N\x03c\x022\n")
    script = tables("k string, v map<int,string>") + INSERT
    assert cells_of("hive", "-e", script, "--lenient") == ["k d:v=1\x03a\x022"]


@pytest.mark.parametrize("words", [["-D importtsv.dry.run=true"], ["-conf", "job.xml"]])
def test_a_property_counts_however_hadoop_takes_it(words):
    Path("in").write_text("k\t1\n")
    Path("job.xml").write_text(site_xml({"importtsv.dry.run": "true"}))
    assert "Dry run" in hbulk("importtsv", COLUMNS, *words, *TO_FILES).stderr
    assert not Path("out").exists()


@pytest.mark.parametrize(
    "name",
    [
        "textinputformat.record.delimiter",
        "mapreduce.input.pathFilter.class",
        "mapreduce.input.linerecordreader.line.maxlength",
        "hive.lazysimple.extended_boolean_literal",
        "hive.exec.default.partition.name",
        "hbase.mapred.output.quorum",
        "pig.datetime.default.tz",
        "some.new.setting",
    ],
)
def test_a_property_that_is_not_known_to_be_harmless_is_refused(name):
    for job in (
        ["importtsv", COLUMNS, f"-D{name}=x", "t", "in"],
        ["hive", "-e", f"SET {name}=x; {tables()} {INSERT}"],
        ["hive", "--hiveconf", f"{name}=x", "-e", tables() + INSERT],
        ["pig", "-e", f"{LOAD} {STORE} SET {name} 'x';"],
    ):
        assert name in why_refused(*job)


def test_settings_that_tune_and_a_scripts_variables_are_accepted():
    names = "mapreduce.job.queuename tez.am.resource.memory.mb hive.exec.dynamic.partition.mode"
    settings = "".join(f"SET {name}=1;" for name in [*names.split(), "day"])
    script = f"{settings} SET my.table=s; {tables()} INSERT INTO h SELECT * FROM ${{my.table}}"
    assert cells_of("hive", "-e", script) == ["k d:v=7"]
    script = f"SET default_parallel 9; SET pig.splitCombination false; {LOAD} {STORE}"
    assert cells_of("pig", "-e", script) == ["k d:v=7"]


@pytest.mark.parametrize(
    ("name", "value", "is_refused"),
    [
        ("timestamp.formats", "millis", True),
        ("hive.serialization.decode.binary.as.base64", "false", True),
        ("textinputformat.record.delimiter", "|", True),
        ("transactional", "true", True),
        ("line.delim", "|", True),
        ("transient_lastDdlTime", "1", False),
        ("creator", "ann", False),
        ("external.table.purge", "true", False),
    ],
)
def test_a_tables_property_is_refused_unless_it_is_harmless(name, value, is_refused):
    pair = f"'{name}' = '{value}'"
    for script in (
        tables().replace("BY ','", f"BY ',' TBLPROPERTIES ({pair})"),
        tables() + f"ALTER TABLE s SET SERDEPROPERTIES ({pair});",
        tables(more=f", {pair}"),
    ):
        if is_refused:
            assert name in why_refused("hive", "-e", script + INSERT)
        else:
            assert cells_of("hive", "-e", script + INSERT) == ["k d:v=7"]


def test_nothing_runs_after_quit():
    assert len(explained("pig", "-e", f"{LOAD} {STORE} quit\n{STORE} not Pig")) == 1
    Path("first.hql").write_text(f"{tables()} {INSERT} quit;")
    assert len(explained("hive", "-i", "first.hql", "-e", INSERT)) == 1


def test_pigs_set_holds_for_the_whole_script():
    script = f"{LOAD} {STORE} SET pig.hbase.caster 'HBaseBinaryConverter';"
    assert cells_of("pig", "-e", script) == ["k d:v=\0\0\0\7"]


def test_hives_table_names_and_fixed_timestamp():
    [plain] = explained("hive", "--database", "Shop", "-e", tables() + INSERT)
    assert option(plain, "--table") == "shop.h"
    Path("in").write_text("k,1,99\n")
    script = tables("k string, v int, t bigint", mapping=":key,d:v,:timestamp")
    assert cells_of("hive", "-e", f"SET hbase.put.timestamp=5; {script} {INSERT}") == ["k d:v=1"]
    assert scan("out")[0].timestamp == 5


@pytest.mark.parametrize(
    "script",
    [
        f"REGISTER /lib/*.jar\nSET job.name 'a job'; {LOAD} DESCRIBE a; {STORE}",
        "a = load '$input' using PigStorage('$sep') as (k:chararray, v:long); " + STORE,
        "%declare input 'i?'\n%default sep ';'\na = LOAD '${input}' USING PigStorage('$sep') "
        "AS (k, v:int); " + STORE,
        "b = LOAD 'in' USING PigStorage('\\\\x2C') AS (x, y:int); a = FOREACH b GENERATE $0, y;"
        + STORE,
        LOAD.replace("'in'", "'{in,none}'") + STORE,
        f"/* Prices are\n in $usd. */ {LOAD} DUMP a; {STORE} -- or $eur",
    ],
)
def test_pig_takes_each_way_of_writing_a_script(script):
    Path("parameters").write_text("# For every job.\nsep = ','\n")
    words = ["-x", "local", "-param_file", "parameters", "-p", "input=in"]
    assert cells_of("pig", *words, "-e", script) == ["k d:v=7"]


@pytest.mark.parametrize(
    ("load", "cell"),
    [
        ("'stored'", "k d:v=\0\0\0\7"),
        ("'stored/part'", "k d:v=\0\0\0\7"),
        ("'stored' USING PigStorage('\\t', '-noschema')", "k d:v=7"),
    ],
)
def test_pig_takes_the_types_from_a_stored_schema(load, cell):
    Path("stored").mkdir()
    Path("stored/part").write_text("k\t7\n")
    Path("stored/.pig_schema").write_text(
        '{"fields":[{"name":"a::k","type":55},{"name":null,"type":10}]}'
    )
    store = "STORE a INTO 't' USING HBaseStorage('d:v', '-caster HBaseBinaryConverter');"
    assert cells_of("pig", "-e", f"a = LOAD {load}; {store}") == [cell]


def test_pig_writes_an_empty_cell_for_a_null_and_0xff_for_true():
    Path("in").write_text("1,true,\n2\n")
    script = "a = LOAD 'in' USING PigStorage(',') AS (k:int, b:boolean, v:long);"
    script += "STORE a INTO 't' USING HBaseStorage('d:b d:v', '-caster HBaseBinaryConverter');"
    assert cells_of("pig", "-e", script) == [
        *("\0\0\0\1 d:b=\xff", "\0\0\0\1 d:v=", "\0\0\0\2 d:b=", "\0\0\0\2 d:v="),
    ]


@pytest.mark.parametrize(
    ("url", "more", "attributes", "query"),
    [
        (
            "postgresql://db.invalid:5433/my%20shop?user=ann&currentSchema=eu",
            ["--columns", 'id, Odd"Name'],
            "Driver=PostgreSQL Unicode;Server=db.invalid;Port=5433;Database=my shop;UID=ann",
            'SELECT "id", "Odd""Name" FROM "eu"."orders"',
        ),
        (
            "mysql://localhost:3307/shop?useSSL=false&characterEncoding=utf8",
            ["--username", "ann", "--where", "id > 5"],
            "Driver=MariaDB Unicode;Server=localhost;Port=3307;Database=shop;"
            "SSLMODE=DISABLED;UID=ann",
            "SELECT * FROM `orders` WHERE id > 5",
        ),
        (
            "sqlserver://db.invalid:1433;databaseName=shop",
            ["--odbc-driver", "FreeTDS", "--", "--schema", "dbo"],
            "Driver=FreeTDS;Server=db.invalid,1433;Database=shop",
            'SELECT * FROM "dbo"."orders"',
        ),
        (
            "netezza://db.invalid:5480/shop",
            ["--odbc-driver", "NetezzaSQL"],
            "Driver=NetezzaSQL;Servername=db.invalid;Port=5480;Database=shop",
            'SELECT * FROM "orders"',
        ),
    ],
    ids=["postgresql", "mysql", "sqlserver", "netezza"],
)
def test_a_jdbc_url_becomes_a_connection_and_a_query(url, more, attributes, query):
    [plain] = explained(*SQOOP, "--connect", f"jdbc:{url}", *more)
    assert (option(plain, "--odbc").rstrip(";"), option(plain, "--query")) == (attributes, query)


def test_sqoops_row_key_is_the_option_or_split_by_or_the_whole_primary_key():
    with Sqlite() as database:
        database.execute(
            "CREATE TABLE t (v TEXT, b INT, a INT, PRIMARY KEY (a, b));"
            "INSERT INTO t VALUES ('x', 2, 1); CREATE TABLE keyless (v TEXT, w TEXT);"
        )
        job = ["sqoop", "import", *TARGET, "--connect", f"jdbc:sqlite:{database.path}", "--table"]
        assert cells_of(*job, "t") == ["1_2 d:v=x"]
        assert cells_of(*job, "t", "--split-by", "b") == ["2 d:a=1", "2 d:v=x"]
        assert cells_of(*job, "t", "--split-by", "b", "--hbase-row-key", "v,a") == ["x_1 d:b=2"]
        assert "--hbase-row-key" in why_refused(*job, "keyless")


def test_mysqls_zero_dates_are_null_if_the_url_says_so():
    with MariaDb() as database:
        database.execute(
            "SET sql_mode = ''; CREATE TABLE t (id INT PRIMARY KEY, day DATE, at DATETIME, v TEXT);"
            "INSERT INTO t VALUES (1, '0000-00-00', '0000-00-00 00:00:00', 'x');"
        )
        url = f"jdbc:mysql://127.0.0.1:{database.port}/test?zeroDateTimeBehavior=convertToNull"
        job = ["sqoop", "import", *TARGET, "--connect", url, "--username", "root", "--table", "t"]
        assert cells_of(*job) == ["1 d:v=x"]


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ([*MYSQL, "--password", SECRET], 0),
        ([*MYSQL, "--password-file", "secret"], 0),
        ([*MYSQL, "--options-file", "options"], 0),
        ([*SQOOP, "--connect", f"jdbc:postgresql://db.invalid/x?user=a&password={SECRET}"], 0),
        ([*SQOOP, "--connect", f"DSN=shop;PWD={SECRET}"], 0),
        ([*SQOOP, "--odbc-driver", "D", "--connect", f"jdbc:oracle:thin:a/{SECRET}@db.invalid"], 0),
        ([*MYSQL, f"-Dssl.client.truststore.password={SECRET}"], 0),
        ([*MYSQL, f"-Dssl.client.keystore.keyPassword={SECRET}"], 0),
        (["hive", "-e", f"SET ssl.client.keystore.password={SECRET}; {tables()} {INSERT}"], 0),
        ([*SQOOP, "--connect", f"jdbc:mysql://a:{SECRET}@db.invalid/x"], 2),
        ([*MYSQL, "--property", f"fs.s3a.secret.key={SECRET}"], 0),
        ([*MYSQL, "-P", SECRET], 2),
        ([*MYSQL, f"-p{SECRET}"], 2),
        ([*MYSQL, f"--pasword={SECRET}"], 2),
    ],
)
def test_no_password_is_shown(words, status):
    Path("secret").write_text(SECRET)
    Path("options").write_text(f"--password\n'{SECRET}'\n")
    printed = hbulk(*words, "--explain", status=status)
    assert (printed.stdout + printed.stderr).startswith("hbulk")
    assert SECRET not in printed.stdout + printed.stderr


def test_a_table_like_another_does_not_skip_its_header():
    script = f"""CREATE TABLE model (k string, v int) ROW FORMAT DELIMITED FIELDS TERMINATED BY ','
        TBLPROPERTIES ('skip.header.line.count'='1'); CREATE TABLE s LIKE model;
        SET hiveconf:file=in; LOAD DATA LOCAL INPATH '${{hiveconf:file}}' INTO TABLE s;
        CREATE TABLE h (k string, v int) {HANDLER}
        WITH SERDEPROPERTIES ('hbase.columns.mapping'=':key,d:v'); {INSERT}"""
    assert cells_of("hive", "-e", script) == ["k d:v=7"]


def test_a_flag_keeps_its_value():
    [plain] = explained("importtsv", COLUMNS, "t", "in", "--folder-fields=false")
    assert "--folder-fields=false" in plain
