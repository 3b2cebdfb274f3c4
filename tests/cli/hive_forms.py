"""Edge values, and a generator of Hive expressions on them.

A form is an expression in which <kind> stands for any expression of that kind.
"""

import re

TEXTS = [
    *(
        "",
        " ",
        "a",
        "ab",
        "ab  ",
        " Ab c ",
        "hello world",
        "a,b,,c,",
        "k:1,j:2,k:3,x",
        "a_b",
        "50%",
    ),
    *("straße", "héllo", "ΟΔΟΣ İ", "日本語", "a🙂b", "x\ty", "a\u2028b", "a.b.c", "aaa", "a\\b"),
    *("7", "-7", "+7", "007", " 7 ", "7.9", "-0.5", ".5", "7.", "1e3", "1E-2", "1.5d", "0x1F"),
    *("1_000", "300", "2147483648", "9007199254740993", "99999999999999999999", "NaN", "Infinity"),
    *("true", "FALSE", "no", "0", "ff", "YWJj", "YQ==", "null", "2020-01-31", "12:58:59"),
]
TIMES = [
    *("2020-01-31", "2020-2-9", "2020-02-30", "1500-03-01", "0001-01-01", "9999-12-31", "20-01-05"),
    *("2020-02-29 13:04:05", "2021-01-01 00:00:00.123456789", "1969-12-31 23:59:59.5", "20200105"),
    *(" 2020-01-05 ", "2020-01-05T10:00:00", "2020-01-05 10:00", "2020-01-05x", "2020-1-5 1:2:3"),
    *("31/01/2020", "31/04/2020", "1/2/20 3:04 PM", "12/25/99 12:00 am", "20201301", "", "x"),
    *("01/jan/2020:10:00:00 +0200", "2020-01-01T10:00:00Z", "2020-01-01T10:00:00-03:30", "7:08:09"),
    *("2020-01-01 24:00:00", "Sat, 29 February 2020", "Mon, 29 February 2020", "17-05-2024"),
]
JSONS = [
    '{"a":1,"b":{"c":"x\\u00e9\\n","d":[1,2.50,{"e":null}]},"a b":true}',
    '{"a":[{"b":1},{"b":[2,3]},{"c":4},5],"b":1e3}',
    '{"a":[[1,2],[3]],"b":"q\\"\\u0001/"}',
    '[{"a":-0.0},{"a":12345678901234},[7]]',
    *(' { "a" : "s" , "a" : 2 } x', '{"a":1', "{'a':1}", '{"a":01}', "7", "", "[]", '{"a":{}}'),
    '{"a":[null],"b":{"d":[]}}',
]
DIGITS_38 = "9" * 28 + "." + "9" * 10

# By field: its type, and the texts of its values.
FIELDS = {
    "s": ("string", TEXTS),
    "s2": ("string", TEXTS),
    "w": ("string", TIMES),
    "j": ("string", JSONS),
    "v": ("varchar(5)", ["", "ab", "ab ", "héllo", "7"]),
    "c": ("char(4)", ["", "ab", " a", "7"]),
    "y": ("binary", ["", "YWJj", "AP8B", "gA=="]),
    "b": ("boolean", ["true", "false"]),
    "t": ("tinyint", ["0", "1", "-1", "2", "3", "127", "-128"]),
    "h": ("smallint", ["0", "5", "-300", "32767"]),
    "i": ("int", ["0", "1", "-1", "7", "-7", "15", "1000", "2147483647", "-2147483648"]),
    "l": (
        "bigint",
        ["0", "7", "-25", "1582981445", "9007199254740993", str(2**63 - 1), str(-(2**63))],
    ),
    "f": ("float", ["0", "-0.0", "1.1", "2.5", "-7", "16777216", "3e38", "NaN"]),
    "d": (
        "double",
        ["0", "-0.0", "2.7", "2.5", "-2.5", "2.55", "7", "1e7", "1e-4", "1e30", "NaN", "-Infinity"],
    ),
    "m": ("decimal(9,2)", ["0", "12.50", "-0.05", "7", "2.55", "-2.5", "9999999.99"]),
    "n": (
        "decimal(38,10)",
        ["0", "1", "-0.0000000001", "3.1415926536", "123456789012345678.5", DIGITS_38],
    ),
    "dt": (
        "date",
        ["2020-01-31", "2020-02-29", "2021-01-03", "1969-12-31", "1582-10-10", "9999-12-31"],
    ),
    "ts": (
        "timestamp",
        [
            *("2020-02-29 13:04:05.12", "2020-01-31 00:00:00", "1969-12-31 23:59:59.999999999"),
            *(
                "2020-03-08 02:30:00",
                "2020-11-01 01:30:00",
                "1500-06-01 12:00:00",
                "2100-07-01 00:00:01",
            ),
        ],
    ),
    "a": ("array<string>", ["", "a", "a\2b\2\\N", "7\2\2x"]),
    "ai": ("array<int>", ["", "1\0027", "\\N\0020"]),
    "p": ("map<string,int>", ["", "a\0031", "ab\0037\2a\3\\N"]),
    "r": ("struct<x:int,z:array<string>>", ["1\2a\3b", "\\N\2q", "7"]),
}

PATTERNS = r"""'a'|'^a'|'b$'|'a.b'|'.'|'\\d+'|'\\s'|'\\W'|'[^a-z]'|'[\\w-.]+'|'a*'|''|','
    |'\\.'|'(?i)A'|'(?s)a.'|'\\bc'|'\\p{Alpha}+'
    |'\\p{Lu}'|'\\Q.\\E'|'\\u00e9'|'(a)\\1'|'(?<=a)b'|'l{2}'|'a+?'|'[\\p{Punct}]'"""

# The kinds that are only choices.
LEAVES = {
    "text": "s|s2|s|v|c|'a'|''|'7'|'l'|'é'|'a,b'|NULL",
    "int": "t|h|i|l|0|1|2|-1|7|100|3000000000|2Y|5L",
    "real": "f|d|2.5D|1e3|0.1D",
    "decimal": "m|n|1.5|0.05|100.0|2.50BD",
    "bool": "b|TRUE|FALSE",
    "date": "dt|w|DATE '2020-01-31'",
    "time": "ts|dt|w|TIMESTAMP '2020-01-31 10:00:00.5'",
    "bytes": "y",
    "array": "a|r.z",
    "map": "p",
    "small": "t|0|1|2|3|-1|-3|9",
    "digits": "0|1|2|5|-1|-2",
    "order": "=|==|<>|!=|<|<=|>|>=|<=>",
    "sum": "+|-|*",
    "integer_type": "tinyint|smallint|int|bigint",
    "real_type": "float|double",
    "decimal_type": "decimal|decimal(5,2)|decimal(38,20)",
    "text_type": "string|varchar(3)|char(3)",
    "regex": PATTERNS,
    "groups": r"'(a)(b)?'|'(\\d+)\\.(\\d*)'|'^(.)(.*)$'",
    "replacement": r"'x'|''|'[$0]'|'\\$'",
    "wildcards": r"'a%'|'%b'|'%l%'|'a_b'|'a\\_b'|'%\\%'|'_'|'%'|''|'h%l_o%'|'a\\b'|s2",
    "path": "'$'|'$.a'|'$.b'|'$.b.c'|'$.b.d'|'$.b.d[1]'|'$.a.b'|'$.a[0]'|'$.a[*]'"
    "|'$.a[*].b'|'$.a[0][1]'"
    "|'$[0].a'|'$[*].a'|'$[2][0]'|'$.a b'|'$.b.d[2].e'|'$.a[*][0]'|'$.a.b[1]'",
    "layout": "'yyyy-MM-dd'|'yyyyMMddHHmmss'|'d/M/yy h:m:s a'|'EEE, dd MMM yyyy'|'EEEE MMMM D'"
    "|'hh:mm:ss.SSS Z'|\"yyyy-MM-dd'T'H''SSSSSSXXX\"",
    "reading": "'yyyy-MM-dd'|'yyyyMMdd'|'dd/MM/yyyy'|'M/d/yy h:mm a'"
    "|'dd/MMM/yyyy:HH:mm:ss Z'|'yyyy-MM-dd HH:mm'"
    "|\"yyyy-MM-dd'T'HH:mm:ssXXX\"|'yyyy-MM-dd HH:mm:ss'"
    "|'EEE, d MMMM yyyy'|'yyyy-MM-dd HH:mm:ss.SSSSSSSSS'",
    "zone": "'UTC'|'America/New_York'|'Asia/Kolkata'|'Europe/Lisbon'",
}
UNIONS = {
    "number": "int real decimal",
    "numeric": "int real decimal int real decimal text",
    "scalar": "text int real decimal bool date time",
}

FORMS = {
    "bool": """
        <number> <order> <number> ; <text> <order> <text> ; <text> <order> <number>
        <bool> <order> <bool>
        <number> <order> <text> ; <time> <order> <time> ; <bytes> <order> unhex('616263')
        i <order> '7.0' ; l <order> '9007199254740993' ; f <order> '1.1' ; m <order> '12.5'
        c <order> 'ab  '
        <bool> AND <bool> ; <bool> OR <bool> ; NOT <bool> ; !b
        b OR i > 1 AND NOT d < 3 OR NULL
        <scalar> IS NULL ; <scalar> IS NOT NULL ; isnull(<array>) ; isnotnull(<map>)
        <bool> IS TRUE ; <bool> IS NOT TRUE ; <bool> IS FALSE ; <bool> IS NOT FALSE
        <int> IS DISTINCT FROM <int> ; <text> IS NOT DISTINCT FROM <text>
        <number> BETWEEN <number> AND <number> ; <text> NOT BETWEEN <text> AND <text>
        s BETWEEN 1 AND 10
        dt BETWEEN '2020-01-01' AND '2020-02-01'
        <number> IN (<number>, <number>) ; <text> NOT IN (<text>, 'ab', <text>)
        i IN (1, 7, NULL)
        i IN ('7', '1') ; s IN (7, 300) ; s NOT IN (7, 300) ; s IN (7, NULL)
        w IN (DATE '2020-01-31') ; dt IN ('2020-01-31', '2020-02-29') ; f IN (1.1, 2.5)
        <text> LIKE <wildcards> ; <text> NOT LIKE <wildcards> ; <text> RLIKE <regex>
        s NOT REGEXP <regex>
        array_contains(<array>, <text>) ; array_contains(ai, 7)
        cast(<text> AS boolean) ; cast(<number> AS boolean) ; current_timestamp > ts
        current_date > dt
        unix_timestamp() > l""",
    "int": """
        <int> <sum> <int> ; <int> % <int> ; mod(<int>, <int>) ; pmod(<int>, <int>)
        <int> DIV <int> ; -<int> ; +<int>
        <int> & <int> ; <int> | <int> ; <int> ^ <int> ; ~<int> ; 1 + i * 2 ^ 3 - t & 6 | 8
        abs(<int>)
        round(<int>, <digits>) ; floor(<real>) ; ceil(<text>) ; ceiling(<int>) ; int(<numeric>)
        cast(<numeric> AS <integer_type>) ; cast(<text> AS <integer_type>)
        cast(<bool> AS <integer_type>)
        length(<text>) ; char_length(<text>) ; character_length(<text>) ; octet_length(<text>)
        instr(s, 'b') ; locate('b', s) ; instr(<text>, <text>) ; locate(<text>, <text>)
        crc32(<text>) ; crc32(<bytes>)
        hash(<text>) ; hash(<int>, <real>, <bool>) ; hash(dt, <bytes>) ; pmod(hash(s), 16)
        size(<array>) ; size(<map>) ; <map>[concat(<text>)] ; ai[<small>] ; r.x
        named_struct('u', <int>, 'V', s).u
        year(<date>) ; quarter(<time>) ; month(<time>) ; day(<date>) ; dayofmonth(<date>)
        dayofweek(<date>)
        weekofyear(<date>) ; hour(<time>) ; minute(<time>) ; second(<time>)
        extract(month FROM ts)
        datediff(<time>, <date>) ; unix_timestamp(<time>) ; unix_timestamp(w, <reading>)
        to_unix_timestamp(<time>)
        greatest(<int>, <int>, <int>) ; nullif(<int>, <int>) ; if(<bool>, <int>, <int>)""",
    "real": """
        <real> <sum> <numeric> ; <numeric> <sum> <real> ; <int> / <int> ; <real> / <numeric>
        <text> <sum> <int>
        <real> % <number> ; pmod(<real>, <number>) ; -<real> ; abs(<real>) ; sqrt(<numeric>)
        round(<real>) ; round(<real>, <digits>) ; round(<text>, <digits>)
        least(<real>, <numeric>)
        cast(<numeric> AS <real_type>) ; cast(n AS <real_type>) ; cast(<text> AS <real_type>)
        coalesce(<real>, <number>) ; nullif(<real>, <number>)""",
    "decimal": """
        <decimal> <sum> <decimal> ; <int> <sum> <decimal> ; <decimal> / <decimal>
        <decimal> / <int>
        <decimal> % <decimal> ; pmod(<decimal>, <int>) ; -<decimal> ; abs(<decimal>)
        floor(<decimal>) ; ceil(<decimal>)
        round(<decimal>) ; round(<decimal>, <digits>) ; cast(<numeric> AS <decimal_type>)
        cast(<text> AS <decimal_type>)
        nvl(<decimal>, <int>) ; nullif(<decimal>, <number>) ; greatest(<decimal>, <decimal>)
        if(<bool>, <decimal>, <decimal>)""",
    "text": """
        cast(<scalar> AS <text_type>) ; cast(unhex('c3a9') AS string) ; typeof(<number>)
        'a\\tb\\u00e9\\101\\'\\q' || "\\""
        concat(<scalar>, <scalar>) ; <text> || <scalar> || <text>
        concat_ws(<text>, <text>, <array>, <text>)
        substr(<text>, <small>) ; substring(<text>, <small>, <small>)
        substring_index(<text>, <text>, <small>)
        substring_index(s, '.', <small>) ; lpad(<text>, <small>, <text>)
        rpad(<scalar>, <small>, 'xy')
        trim(<text>) ; ltrim(<text>) ; rtrim(<text>) ; upper(<text>) ; lower(<text>) ; ucase(s)
        lcase(<scalar>)
        reverse(<text>) ; repeat(<text>, <small>) ; replace(<text>, <text>, <text>)
        translate(<text>, 'alé', <text>)
        regexp_replace(<text>, <regex>, <replacement>) ; regexp_replace(s, <groups>, '$2-$1')
        regexp_extract(<text>, <groups>) ; regexp_extract(s, <groups>, 2)
        regexp_extract(s, <regex>, 0)
        md5(<text>) ; md5(y) ; sha1(<text>) ; sha(y) ; sha2(<text>, 256) ; sha2(s, 384)
        sha2(y, 512)
        hex(<int>) ; hex(<text>) ; hex(<bytes>) ; base64(<bytes>) ; conv(<text>, 16, 10)
        conv(abs(h), 10, 36)
        get_json_object(j, <path>) ; get_json_object(j, <path>) ; get_json_object(j, <path>)
        <array>[<small>] ; struct(1, <text>).col2 ; str_to_map(s)['k']
        map('a', <text>, s, 'z')['a']
        coalesce(<text>, <scalar>) ; if(<bool>, <text>, <scalar>) ; nullif(<text>, <text>)
        least(<text>, <text>)
        CASE WHEN <bool> THEN <text> WHEN <bool> THEN <int> END
        CASE <int> WHEN 7 THEN 'x' WHEN t THEN s ELSE <text> END
        date_format(<time>, <layout>) ; from_unixtime(<int>) ; from_unixtime(<int>, <layout>)
        add_months(<time>, <small>) ; last_day(<time>) ; trunc(<date>, 'MM')
        trunc(<time>, 'Q') ; trunc(dt, 'YYYY')""",
    "date": """
        cast(<time> AS date) ; cast(s AS date) ; to_date(<time>) ; date_add(<time>, <small>)
        date_sub(<date>, h)""",
    "time": """
        cast(<time> AS timestamp) ; from_utc_timestamp(<time>, <zone>)
        to_utc_timestamp(ts, <zone>)
        greatest(dt, ts) ; coalesce(dt, ts)""",
    "bytes": "cast(<text> AS binary) ; unhex(<text>) ; unbase64(<text>)",
    "array": """
        split(<text>, <regex>) ; array(<text>, <scalar>) ; map_keys(<map>) ; array(r, r).z[1]
        if(b, a, NULL)""",
    "map": "map(<text>, i, 'ab', 7)",
    "other": """
        str_to_map(<text>) ; str_to_map(s, '[ .]', 'l') ; map_values(<map>)
        array(<number>, <number>)
        map(i, <decimal>, 7, m) ; named_struct('k', <scalar>, 'l', <array>) ; struct(dt, ts, b)""",
}


def forms_of(kind):
    return [form.strip() for line in FORMS[kind].strip().splitlines() for form in line.split(" ; ")]


def filled(form, rng, depth):
    """Replaces each <kind> with an expression that nests at most `depth` more forms."""

    def expression(match):
        kind = rng.choice(UNIONS.get(match[1], match[1]).split())
        if depth and kind in FORMS and rng.random() < 0.6:
            return f"({filled(rng.choice(forms_of(kind)), rng, depth - 1)})"
        leaf = rng.choice(LEAVES[kind].split("|")).strip()
        return f"({leaf})" if leaf.startswith("-") and kind == "int" else leaf

    return re.sub(r"<([a-z_]+)>", expression, form)


def lines(rng, count):
    """Lines of Hive's text, in which each field takes all of its values and null."""
    columns = [
        rng.sample([*texts, "\\N"] * (count // len(texts) + 1), count)
        for _, texts in FIELDS.values()
    ]
    for column, (_, texts) in zip(columns, FIELDS.values(), strict=True):
        for place, text in zip(rng.sample(range(count), len(texts)), texts, strict=True):
            column[place] = text
    return ["\1".join(row) for row in zip(*columns, strict=True)]
