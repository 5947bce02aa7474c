"""Random statements in reachmap's SQL, each with only one right answer. `sql_fuzz.py` runs them.

SQL leaves open the order of ties, and whether a row that is dropped later can cause an error. So `LIMIT` and `ROWS`
come with an order that has no ties that matter, and what can overflow or be inexact comes only in the outermost list.

The kinds of value: "int" is far from overflow and "huge" is not; "float" is exact in binary; "hand" is a sorted list.
"""

import re
from dataclasses import dataclass
from random import Random

Columns = dict[str, str]
"""Each column as it is written, and its kind."""

EVERY_KIND = {"a": "int", "b": "int", "h": "huge", "x": "float", "s": "text", "p": "bool", "l": "list"}
FILE_TABLES: dict[str, tuple[Columns, int]] = {
    "many": (EVERY_KIND, 14),
    "few": ({"a": "int", "c": "int", "h": "huge", "s": "text", "y": "float", "m": "list"}, 6),
    "lone": ({"b": "int", "c": "int", "p": "bool"}, 1),
    "vacant": (EVERY_KIND, 0),
}
DATASET_TABLES: dict[str, Columns] = {
    "hands": {"hand": "hand", "count": "int", "rank": "int", "deals": "int", "first_gap": "int"},
    "targets": {"target": "int", "hands": "int", "deals": "int"},
    "pairs": {"hand": "hand", "target": "int"},
    "histogram": {"count": "int", "hands": "int", "deals": "int"},
}
HUGE = [-(2**63), -(2**63) + 1, -(2**62), 2**53 + 1, 2**62, 2**63 - 2, 2**63 - 1, 3037000500]
TEXTS = ["", "a", "a", "B", "ab", "a%", "b_c", "é", "Straße", "12", " x "]
KINDS = ["int", "int", "int", "float", "text", "bool", "huge", "list"]

# A word in braces is replaced by a value of that kind, and `any` by one kind throughout. `#` marks a whole number.
CONSTANTS = {
    "int": [f"#{value}" for value in [-3, -1, 0, 1, 2, 3, 5, 7]],
    "huge": [f"#{value}" for value in HUGE],
    "float": ["0.5e0", "-2.5e0", "2e0", "0.125e0"],
    "decimal": ["0.1", "0.2", "0.3", "2.5", "-2.5", "2.675", "100.0", "-0.05", "1.50"],
    "text": [f"'{text}'" for text in TEXTS],
    "bool": ["true", "false"],
    "list": ["[#1, #2]", "[#2, #1]", "[#7]"],
    "hand": ["[#1, #2]", "[#3, #7]", "[#2, #2]"],
    "divisor": ["#2", "#3", "#-2", "#7"],
    "places": ["-1", "0", "1", "2"],
    "sign": ["=", "=", "<>", "!=", "<", "<=", ">", ">="],
    "not": ["", "NOT "],
    "pattern": ["'a%'", "'%a%'", "'_'", "'%_b'", "'%'", "''", "'_%_%e'"],
}
OF_ANY_KIND = """CASE WHEN {bool} THEN {it} END; CASE WHEN {bool} THEN {it} WHEN {bool} THEN NULL ELSE {it} END
    CASE {int} WHEN {int} THEN {it} WHEN {int} THEN {it} ELSE {it} END; if({bool}, {it}, {it})
    coalesce({it}, {it}, {it}); ifnull({it}, {it}); nullif({it}, {it}); least({it}, {it}); greatest({it}, {it}, {it})"""
FORMS = {
    "int": """({int} + {int}); ({int} - {int} * {divisor}); (- {int}); ({int} % {divisor}); ({int} // {divisor})
        mod({int}, {divisor}); abs({int}); round({int}, {places}); length({text}); char_length({text})
        array_length({list}); ({list})[{int}]; list_min({list}); list_max({list}); list_sum({list})::BIGINT
        ({bool})::BIGINT; CAST({float} AS BIGINT); CAST({decimal} AS BIGINT); ({huge} % 10); ({hand})[-1]
        CAST(({int})::VARCHAR AS BIGINT); CASE WHEN {int} = NULL THEN 1 // 0 ELSE {int} END
        tiles_between({list}, {int}, {int}); tiles_between({hand}, {int}, {int})""",
    "huge": "({huge} // 2); ({huge} % 4611686018427387904)",
    "float": """({float} + {float}); ({float} - {int}); ({float} * {divisor}); ({int} / 4); abs({float}); round({float})
        floor({float}); ceil({float}); ({int})::DOUBLE; coalesce({float}, {int}); (- {float})""",
    "decimal": """({decimal} + {decimal}); ({decimal} - {int} % 100); ({decimal} * {divisor}); (- {decimal})
        abs({decimal}); round({decimal}, {places}); round({decimal}); floor({decimal}); ceil({decimal})
        (0.5 * {decimal})""",
    "text": """({text} || {text}); ({text} || {int}); concat({text}, {int}, {bool}); lower({text}); upper({text})
        left({text}, {int} % 9); right({text}, {int} % 9); ({huge})::VARCHAR; CAST({bool} AS TEXT)
        ({float} + 0e0)::VARCHAR; array_to_string({list}, '-')""",
    "bool": """({any} {sign} {any}); ({any} {sign} {any}); ({int} {sign} {int}); ({int} {sign} {float})
        ({decimal} {sign} {decimal}); ({hand} {sign} {hand}); ({bool} AND {bool}); ({bool} OR {bool} AND NOT {bool})
        (NOT {int} {sign} {int}); ({any} IS {not}NULL); ({bool} IS {not}TRUE); ({bool} IS {not}FALSE); ({int})::BOOLEAN
        ({any} IS {not}DISTINCT FROM {any}); ({any} {not}BETWEEN {any} AND {any}); ({text} {not}LIKE {pattern})
        ({any} {not}IN (coalesce({any}), {any})); ({int} {not}IN (1, NULL))
        ({int} {not}IN (-7, 1, 2, 4, 6, 8, 9, 10, 24))
        ({int} {not}IN (-7, 1, 2, 4, 6, 8, 9, NULL, 24)); list_contains({list}, {int}); array_contains({hand}, {int})
        reaches({hand}, abs({int}) % 9 + 1); ({float} / {int} {sign} {float} / {int})""",
    "list": "[{int}, {int}]; list_sort({list})",
    "hand": "",
    "risky": """({huge} + {int}); ({huge} - {huge}); ({huge} * {int}); (- {huge}); abs({huge}); ({huge} // {divisor})
        ({int} % {int}); ({int} // {int}); ({huge})::DOUBLE::BIGINT; ({huge} / {int}); ({float} / {int}); {decimal}
        ({decimal} / 3); ({decimal})::VARCHAR; pow({int} % 9, {int} % 50); sqrt(abs({float})); exp({int} % 9)
        ln(abs({int}) + 1); log(abs({int}) + 1); log2(abs({int}) + 1); log(2, abs({float}) + 1)
        round({float}, {places})""",
}
AGGREGATES = {
    "int": "count(*); count({any}); sum({int}); sum({bool}); min({int}); max({int})",
    "float": "sum({float}); min({float}); max({float})",
    "risky": "sum({huge}); avg({int}); avg({float}); stddev({int}); variance({float}); sum({decimal})",
}
NOT_IN_WINDOWS = {"int": "count(DISTINCT {any})", "float": "median({int}); median({float})"}
FRAME_STARTS = ["UNBOUNDED PRECEDING", "3 PRECEDING", "1 PRECEDING", "CURRENT ROW", "1 FOLLOWING", "2 FOLLOWING"]


@dataclass
class Statement:
    """Text in which `#` marks a whole number, and `@` a file's table."""

    text: str
    is_ordered: bool

    def for_reachmap(self) -> str:
        return re.sub(r"@(\w+)", r"read_parquet('\1.parquet')", self.text).replace("#", "")

    def for_duckdb(self) -> str:
        """DuckDB would compute with a small constant in 32 bits."""
        return re.sub(r"#(-?\d+)", r"('\1'::BIGINT)", self.text).replace("@", "")


class Generator:
    def __init__(self, seed: int) -> None:
        self.random, self.names = Random(seed), 0
        self.tables = DATASET_TABLES.copy()
        if seed % 2:
            self.tables = {f"@{name}": columns for name, (columns, _) in FILE_TABLES.items()}
        self.pick = self.random.choice

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def fill(self, forms: str, columns: Columns, depth: int, it: str = "") -> str:
        """One of the forms, with values in its braces."""
        kinds = {"any": self.pick(KINDS), "it": it}
        form = self.pick(re.split(r"[;\n]", forms)).strip()
        return re.sub(r"{(\w+)}", lambda word: self.value(kinds.get(word[1], word[1]), columns, depth), form)

    def value(self, kind: str, columns: Columns, depth: int) -> str:
        if kind == "risky":
            return self.fill(FORMS[kind], columns, depth - 1)
        if kind not in FORMS or depth <= 0 or self.chance(0.25):
            fitting = [column for column, its_kind in columns.items() if its_kind == kind]
            return self.pick(fitting if fitting and self.chance(0.8) else CONSTANTS[kind])
        # DuckDB fails on some subqueries within aggregates and windows, whose arguments are less deep.
        if kind != "decimal" and depth > 1 and self.chance(0.06):
            return self.subquery(kind, columns)
        return self.fill(FORMS[kind] if FORMS[kind] and self.chance(0.8) else OF_ANY_KIND, columns, depth - 1, kind)

    def condition(self, columns: Columns) -> str:
        """A condition that most often keeps some rows."""
        column = self.pick(list(columns))
        other = f"{column} {self.pick(['<>', '>=', '<='])} {self.value(columns[column], columns, 0)}"
        return self.pick(["{0}", "{1}", "({0} OR {1})"]).format(self.value("bool", columns, 2), other)

    def subquery(self, kind: str, columns: Columns) -> str:
        if kind != "bool":
            return f"(SELECT * FROM ({self.query([kind], 0)[0]}) ORDER BY 1 LIMIT 1)"
        kind, negation = self.pick(KINDS[:-1]), self.pick(CONSTANTS["not"])
        test = "{}EXISTS" if self.chance(0.3) else self.value(kind, columns, 0) + " {}IN"
        return f"({test.format(negation)} ({self.query([kind], 0)[0]}))"

    def aggregate(self, kind: str, columns: Columns, over: str = "") -> str:
        forms = AGGREGATES.get(kind, "min({it}); max({it})")
        if kind in NOT_IN_WINDOWS and not over:
            forms += ";" + NOT_IN_WINDOWS[kind]
        call = self.fill(forms, columns, 1, kind)
        call += f" FILTER (WHERE {self.value('bool', columns, 1)})" * self.chance(0.2) + over
        return f"({call})::BIGINT" if kind == "int" else call

    def order(self, keys: list[str]) -> str:
        directions = ["", "", " ASC", " DESC", " NULLS FIRST", " DESC NULLS FIRST", " DESC NULLS LAST"]
        return "ORDER BY " + ", ".join(key + self.pick(directions) for key in keys)

    def some(self, columns: Columns, most: int) -> list[str]:
        return self.random.sample(list(columns), min(len(columns), self.random.randint(0, most)))

    def window(self, kind: str, columns: Columns) -> tuple[str, bool]:
        """A call, and whether it tells apart rows that are equal in every column."""
        partition, keys = self.some(columns, 2), self.some(columns, 2)
        start = f" OVER (PARTITION BY {', '.join(partition)} " if partition else " OVER ("
        if self.chance(0.5):
            order = self.order(keys) if keys else ""
            if kind == "int" and self.chance(0.4):
                return f"{self.pick(['rank', 'dense_rank'])}(){start}{order})", False
            ends = ["", "", "CURRENT ROW", "UNBOUNDED FOLLOWING"]
            frame = (end := self.pick(ends)) and f" RANGE BETWEEN UNBOUNDED PRECEDING AND {end}"
            return self.aggregate(kind, columns, f"{start}{order}{frame})"), False
        start += self.order(keys + [column for column in columns if column not in keys])
        if kind == "int" and self.chance(0.3):
            return f"row_number(){start})", True
        if kind != "risky" and self.chance(0.3):
            rows = self.pick(["", ", 0", ", 2"])
            return f"{self.pick(['lag', 'lead'])}({self.value(kind, columns, 1)}{rows}){start})", True
        at = self.random.randrange(len(FRAME_STARTS))
        end = self.pick([*FRAME_STARTS[max(at, 1) :], "UNBOUNDED FOLLOWING"])
        return self.aggregate(kind, columns, f"{start} ROWS BETWEEN {FRAME_STARTS[at]} AND {end})"), True

    def table(self, depth: int) -> tuple[str, Columns]:
        alias, kinds = self.name("t"), self.random.choices(KINDS, k=self.random.randint(1, 3))
        if self.chance(0.08):
            cells = [[self.pick(["NULL"] * row + CONSTANTS[kind]) for kind in kinds] for row in range(3)]
            text = "(VALUES " + ", ".join(f"({', '.join(row)})" for row in cells) + ")"
            names = [self.name("v") for _ in kinds]
            text, columns = f"{text} AS {alias}({', '.join(names)})", dict(zip(names, kinds, strict=True))
        elif depth > 0 and self.chance(0.4):
            text, columns = self.query(kinds, depth - 1)
            text = f"({text}) AS {alias}"
        else:
            text = self.pick([name for name in self.tables for _ in range({"@vacant": 1, "@lone": 2}.get(name, 8))])
            text, columns = f"{text} {alias}", self.tables[text]
        return text, {f"{alias}.{name}": kind for name, kind in columns.items()}

    def joined(self, depth: int) -> tuple[str, Columns]:
        text, columns = self.table(depth)
        for join in range(self.pick([0, 0, 0, 1, 1, 2])):
            right_text, right = self.table(depth)
            # This table could have the name that USING has merged.
            columns = {name: kind for name, kind in columns.items() if "." in name}
            kind = self.pick(["", "INNER", "LEFT", "LEFT OUTER", "RIGHT", "FULL", "SEMI", "ANTI", "CROSS"])
            both, added = columns | right, {} if kind in ("SEMI", "ANTI") else dict(right)
            equal = [(ours, theirs) for ours in columns for theirs in right if both[ours] == both[theirs]]
            shared = [ours for ours, theirs in equal if ours.split(".")[-1] == theirs.split(".")[1]]
            if kind == "CROSS":
                condition = ""
            elif shared and join == 0 and self.chance(0.5):
                name = (ours := self.pick(shared)).split(".")[1]
                condition = f" USING ({name})"
                columns = columns | {name: columns[ours]}
            else:
                signs = [" = ", " = ", " < ", " IS NOT DISTINCT FROM "]
                tests = [
                    f"({self.pick(signs).join(self.pick(equal))})" for _ in range(self.pick([1, 1, 1, 1, 2])) if equal
                ]
                tests += [self.fill(FORMS["bool"], both, 0)] * (not tests or self.chance(0.3))
                condition = " ON " + " AND ".join(tests)
            columns = columns | added
            text += f" {kind} JOIN {right_text}{condition}"
        return text, columns

    def select(self, kinds: list[str], depth: int) -> tuple[str, list[str]]:
        source, columns = self.joined(depth)
        tests = [self.condition(columns) for _ in range(self.pick([0, 0, 0, 0, 1, 1, 2]))]
        rest = f"FROM {source}" + (" WHERE " + " AND ".join(tests)) * bool(tests)
        if self.chance(0.35):
            keys = {key: columns[key] for key in self.some(columns, 2)}
            if self.chance(0.3) and (integers := [name for name, kind in columns.items() if kind == "int"]):
                keys[f"({self.pick(integers)} % 3)"] = "int"
            aggregates = {self.aggregate(kind, columns): kind for kind in ["int", *kinds]}
            rest += (" GROUP BY " + ", ".join(keys)) * bool(keys)
            columns = keys | {call: kind for call, kind in aggregates.items() if kind != "risky"}
            if not keys or self.chance(0.3):
                rest += f" HAVING count(*) >= {self.pick([0, 0, 2])} OR {self.value('bool', columns, 1)}"
            risky = [call for call, kind in aggregates.items() if kind == "risky"]
        else:
            risky = []
        values, is_numbered, is_unnested = [], False, False
        for kind in kinds:
            value = self.value(kind, columns, self.pick([0, 1, 2, 3]))
            if kind == "risky" and risky:
                value = self.pick(risky)
            elif not is_numbered and self.chance(0.15):
                value, is_numbered = self.window(kind, columns)
            elif kind == "int" and not is_unnested and "risky" not in kinds and self.chance(0.08):
                value, is_unnested = f"unnest({self.value(self.pick(['list', 'hand']), columns, 1)})", True
            values.append(value)
        names = [self.name("c") for _ in kinds]
        items = ", ".join(f"{value} AS {name}" for value, name in zip(values, names, strict=True))
        return f"SELECT {'DISTINCT ' * ('risky' not in kinds and self.chance(0.15))}{items} {rest}", names

    def query(self, kinds: list[str], depth: int, is_ordered: bool = False) -> tuple[str, Columns]:
        start, outer_tables = "", self.tables
        if depth > 0 and self.chance(0.15):
            text, columns = self.query(self.random.choices(KINDS, k=2), depth - 1)
            name = self.name("w")
            start, self.tables = f"WITH {name} AS ({text}) ", self.tables | {name: columns}
        text, names = self.select(kinds, depth)
        while "risky" not in kinds and self.chance(0.15):
            text += f" {self.pick(['UNION', 'UNION ALL', 'INTERSECT', 'EXCEPT'])} {self.select(kinds, depth - 1)[0]}"
        if is_ordered or ("risky" not in kinds and self.chance(0.1)):
            keys = [self.pick([name, str(place)]) for place, name in enumerate(names, 1)]
            text += " " + self.order(self.random.sample(keys, len(keys)))
            text += self.pick(
                ["", " LIMIT 1", " LIMIT 5", " LIMIT 9", " LIMIT 3 OFFSET 2", " OFFSET 1"] * 3 + [" LIMIT 0"]
            )
        self.tables = outer_tables
        return start + text, dict(zip(names, kinds, strict=True))

    def statement(self) -> Statement:
        kinds = self.random.choices([*KINDS, "hand", "risky"], k=self.random.randint(1, 3))
        is_ordered = "risky" not in kinds and self.chance(0.4)
        return Statement(self.query(kinds, self.pick([0, 1, 1, 2]), is_ordered)[0], is_ordered)
