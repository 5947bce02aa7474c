"""`check`, `check --file` and `solve --file`, on files as programs and spreadsheets save them."""

import csv
import io
import json
import random
import subprocess
import uuid
from decimal import Decimal

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ROWS = [
    {"id": "007", "nums": [3, 3, 8, 8], "target": 24, "answer": "8/(3-8/3)"},
    {"id": "b", "nums": [1, 1, 1, 81], "target": 81, "answer": "81*1"},
    {"id": "c", "nums": [1, 2], "target": 3, "answer": "=1+2"},
    {"id": "d", "nums": [8, 3, 8, 3], "target": 24, "answer": "8÷(3−8÷3)"},
    {"id": "e", "nums": [1, 1, 1, 1], "target": 24, "answer": None},
]
CLEAN = (
    "id,nums,target,answer\n007,3 3 8 8,24,8/(3-8/3)\nb,1 1 1 81,81,81*1\nc,1 2,3,=1+2\n"
    "d,8 3 8 3,24,8÷(3−8÷3)\ne,1 1 1 1,24,\n"
)
SPREADSHEET = (
    '\ufeffPuzzles, with answers;;;\r\n;;;\r\nid; Nums ;Target;answer;\r\n007;"[3, 3, 8, 8]";24.0;8/(3-8/3);\r\n;;;\r\n'
    "b;1,1,1,81;81,00;81*1\r\n\r\nc;(1.0, 2.0); 3 ;'=1+2\r\nd;8 3 8 3;24;8÷(3−8÷3)\r\ne;1 1 1 1;2.4E+01\r\n"
)


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def written(write):
    sink = io.BytesIO()
    write(sink)
    return sink.getvalue()


def table_of(rows):
    return rows if isinstance(rows, pa.Table) else pa.Table.from_pylist(rows)


def parquet(rows, **options):
    return written(lambda sink: pq.write_table(table_of(rows), sink, **options))


def arrow(rows, start=pa.ipc.new_stream, batch_rows=2, **options):
    def write(sink):
        with start(sink, table_of(rows).schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
            writer.write_table(table_of(rows), batch_rows)

    return written(write)


@pytest.fixture
def run(reachmap, tmp_path):
    def run(*args, stdin=None):
        command = [reachmap, *map(str, args)]
        return subprocess.run(command, cwd=tmp_path, input=stdin, capture_output=True, text=True, timeout=60)

    return run


@pytest.fixture
def audit(run, tmp_path):
    """Saves a file and runs a command on it. The result has the parsed `rows` too."""

    def audit(command, name, content, *flags):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        result = run(command, "--file", name, "--format", "json", *flags)
        result.rows = json.loads(result.stdout) if result.stdout else None
        return result

    return audit


def column(result, name):
    return [row[name] for row in result.rows]


@pytest.mark.parametrize(
    ("args", "status", "correct", "reason"),
    [
        (["1", "5", "5", "--target", "24", "--answer", "-1+5*5"], 0, True, None),
        (["1,5,5,1", "--study", "twenty-four", "--answer", "-1+5*5*1"], 1, False, "operator not allowed"),
        (["3", "8", "--target", "-5", "--answer", "3-8"], 0, True, None),
        (["3", "8", "--target", "24", "--answer", "__import__('os')"], 1, False, "does not parse"),
        (["2", "2", "--target", "2", "--ops", "mul,sqrt", "--answer", "√2*√2"], 0, True, None),
        (["2,2", "--target=2", "--ops=mul,sqrt", "--numbers=rational", "--answer=√2*√2"], 1, None, "irrational step"),
        (["2", "0", "1", "9", "--target", "30", "--study", "year", "--answer", "21+9+0"], 0, True, None),
    ],
)
def test_one_answer_has_a_verdict_and_its_exit_status(run, args, status, correct, reason):
    result = run("check", *args, "--format", "json")
    [row] = json.loads(result.stdout)
    assert (result.returncode, row["correct"], row["reason"]) == (status, correct, reason)


NARROW = pa.schema({"id": pa.string(), "nums": pa.list_(pa.uint8()), "target": pa.float64(), "answer": pa.string()})
FORMS = {
    "clean.csv": CLEAN,
    "spreadsheet.csv": SPREADSHEET,
    "unicode.txt": CLEAN.replace(",", "\t").encode("utf-16"),
    "old-mac.csv": CLEAN.replace("\n", "\r"),
    "rows.jsonl": json_lines(ROWS),
    "lines.json": "\ufeff" + json_lines(ROWS).replace("\n", "\r\n\r\n"),
    "array.json": json.dumps(ROWS, indent=2),
    "spread.jsonl": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "text.jsonl": json_lines({**row, "nums": str(row["nums"]), "target": str(row["target"])} for row in ROWS),
    "rows.parquet": parquet(ROWS),
    "narrow.parquet": parquet(pa.Table.from_pylist(ROWS, NARROW)),
    "groups.parquet": parquet(ROWS, row_group_size=2),
    "polars.parquet": written(pl.DataFrame(ROWS).write_parquet),
    "stream.arrow": arrow(ROWS),
    "unended.arrow": arrow(ROWS)[:-8],
    "file.arrow": arrow(ROWS, pa.ipc.new_file),
    "lz4.feather": arrow(ROWS, pa.ipc.new_file, compression="lz4"),
    "polars.arrow": written(pl.DataFrame(ROWS).write_ipc),
    "keyed.json": json.dumps({"metadata": {"by": "a"}, "tags": ["b"], "data": ROWS, "version": 2}),
    "keyed-spread.json": json.dumps({"rows": ROWS}, indent=1),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_a_file_gives_the_same_result(audit, name):
    checked = audit("check", name, FORMS[name])
    assert [{key: row[key] for key in ROWS[0]} for row in checked.rows] == ROWS
    assert column(checked, "reason") == [None, "tile unused", None, None, "no answer"]
    assert column(checked, "duplicate") == [False, False, False, True, False]
    assert checked.returncode == 1
    assert checked.stderr.endswith(
        "rows: 5\ncorrect: 3\nwrong: 2 (looser rules would accept 1)\n  no answer: 1\n"
        "  tile unused: 1 (looser rules would accept 1)\nduplicates: 1\n"
    )
    solved = audit("solve", name, FORMS[name])
    assert column(solved, "reached") == [True, True, True, True, False]
    assert column(solved, "value") == [24, 81, 3, 24, 4]
    assert solved.stderr.endswith("rows: 5\nsolvable: 4\nunsolvable: 1\nduplicates: 1\n")


def test_a_miss_says_when_fractions_would_solve_it(audit):
    result = audit("solve", "a.csv", CLEAN, "--numbers", "natural")
    assert column(result, "looser") == ["numbers rational", None, None, "numbers rational", None]
    assert "unsolvable: 3 (looser rules, with fractions, would solve 2)" in result.stderr


def test_grading_can_solve_too(audit):
    assert column(audit("check", "a.csv", CLEAN, "--solve"), "reached") == [True, True, True, True, False]


def generated(source, answer, **metadata):
    return {"question": "Make it.\n", "answer": answer, "metadata": {"source_dataset": source, **metadata}}


GENERATED = [
    generated("countdown", "12*(-4 + 30/2)", numbers=[2, 12, 30, 4], target=132, difficulty={"value": [1, 100]}),
    generated("puzzle24", "-1 + 5*5/1", numbers=[5, 1, 5, 1], difficulty={"value": [1, 10]}),
]


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet", "a.csv"])
def test_reasoning_gym_rows_pass_with_no_flags(audit, run, tmp_path, name):
    (tmp_path / "source.jsonl").write_text(json_lines(GENERATED))
    text = io.StringIO()
    csv.writer(text).writerows([("answer", "metadata"), *((r["answer"], json.dumps(r["metadata"])) for r in GENERATED)])
    content = {"a.jsonl": json_lines(GENERATED), "a.parquet": parquet(GENERATED), "a.csv": text.getvalue()}[name]
    result = audit("check", name, content)
    assert (result.returncode, column(result, "target")) == (0, [132, 24])
    assert run("check", "--file", "-", stdin=json_lines(GENERATED)).returncode == 0


def test_other_columns_keep_their_names_and_values(audit, run, tmp_path):
    theirs = {
        "task": {"tiles": [3, 8], "goal": 24},
        "target": "teens",
        "Correct": 0.5,
        "value": [[1], []],
        "say": "3*8",
    }
    flags = ["--nums-column", "task.tiles", "--target-column", "task.goal", "--answer-column", "say"]
    [row] = audit("check", "a.jsonl", json_lines([theirs]), *flags).rows
    assert {key: row[key] for key in theirs} == theirs
    assert (row["reachmap_target"], row["reachmap_correct"], row["reachmap_value"]) == (24, True, "24")
    assert run("check", "--file", "a.jsonl", *flags, "--output", "b.parquet").returncode == 0
    assert pq.read_table(tmp_path / "b.parquet").to_pylist() == [row]


def test_values_with_no_common_type_come_back_as_their_text(audit):
    odd = [{"a": 1, "b": {}, "c": [1, "x"], "d": 2**70}, {"a": "x", "b": {}, "c": [], "d": 1}]
    result = audit("solve", "a.jsonl", json_lines({"nums": [1], **row} for row in odd), "--target", 1)
    assert [result.rows[0][key] for key in "abcd"] == ["1", "{}", '[1, "x"]', str(2**70)]


def test_a_bad_csv_row_has_its_line_and_loses_no_other(audit):
    text = (
        b'nums,target,answer\n3 8,24,"3*\n8"\n\n3 x,24,1\n3,8,24,3*8\n3 8,24,"3*8\n3 8,1.000,1\n'
        b'3 8,,1\n3 8,24,3\xd78\n3 8,24/0,1\n4 6,24,"4*6"\n'
    )
    result = audit("check", "a.csv", text)
    assert column(result, "correct") == [True, *[None] * 7, True]
    causes = ["`3 x`", "4 cells", "quote", "`1.000`", "no target", "UTF-8", "`24/0`"]
    for line, cause, error in zip(range(5, 12), causes, column(result, "error")[1:-1], strict=True):
        assert error.startswith(f"line {line}: ") and cause in error and error in result.stderr
    assert result.returncode == 2


def test_a_bad_json_line_has_its_line_and_loses_no_other(audit, run):
    text = (
        '{"nums": [3,\n\n[1]\n{"nums": [3, null], "target": 3}\n{"nums": [-3], "target": 3}\n{"nums": [3], "target": 3}'
    )
    result = audit("solve", "a.jsonl", text)
    streamed = run("solve", "--file", "-", stdin=text)
    for rows in result.rows, map(json.loads, streamed.stdout.splitlines()):
        found = [row["reached"] or row["error"].split(":")[0] for row in rows]
        assert found == ["line 1", "line 3", "line 4", "line 5", True]
    assert result.returncode == streamed.returncode == 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "empty"),
        ("a.csv", "cards,target,answer\n3 8,24,3*8\n", "`cards`, `target`, `answer`); name the tiles' column"),
        ("a.csv", "nums,answer\n3 8,3*8\n", "--target"),
        ("a.csv", "nums,target\n3 8,24\n", "--answer-column"),
        ("a.csv", "nums,target,target,answer\n3 8,24,25,3*8\n", "two columns are named `target`"),
        ("a.json", '[{"nums": [3, 8]},\n{"nums"', "line 2"),
        ("a.json", json.dumps({"train": ROWS, "test": ROWS}), "several keys (`train`, `test`)"),
        ("a.jsonl", json_lines([{"task": {"cards": [3, 8], "goal": {"n": 24}}}]), "`task.cards`, `task.goal.n`"),
        ("a.parquet", parquet([{"task": {"cards": [3], "chat": [{"say": "a"}]}}]), "`task.cards`, `task.chat.say`"),
        ("a.parquet", parquet([{"nums": [3], "target": 3, "answer": [{"say": "3"}]}]), "holds `answer.say`"),
        ("a.arrow", arrow(ROWS)[:-30], "cut short"),
        ("a.xlsx", b"PK\x03\x04", "save it as CSV"),
        ("a.parquet", parquet(ROWS)[:200], "a.parquet"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_a_file_that_cannot_be_read_names_the_cause(audit, name, content, cause):
    result = audit("check", name, content)
    assert result.returncode == 2 and cause in result.stderr


def test_a_formula_stays_text_in_csv_and_reads_back_unchanged(audit, run, tmp_path):
    answers = ["=1+2", "+1+2", "-1+2", "@SUM(1)", "'=1+2", "1+2"]
    audit("check", "a.jsonl", json_lines({"nums": [1, 2], "target": 3, "answer": answer} for answer in answers))
    run("check", "--file", "a.jsonl", "--output", "b.csv")
    written = (tmp_path / "b.csv").read_text()
    assert not any(cell[:1] in tuple("=+@") for row in csv.reader(io.StringIO(written)) for cell in row)
    assert column(audit("check", "b.csv", written), "answer") == answers


def test_the_input_is_never_replaced(run, tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN)
    assert run("check", "--file", "a.csv", "--output", "./a.csv").returncode == 2
    assert (tmp_path / "a.csv").read_text() == CLEAN


def test_rows_keep_their_order_across_blocks(audit):
    text = "nums,target\n" + "".join(f"{row % 40_000} 1,{row % 40_000 + 1}\n" for row in range(70_000))
    result = audit("solve", "a.csv", text)
    assert column(result, "value") == [row % 40_000 + 1 for row in range(70_000)]
    assert column(result, "duplicate") == [False] * 40_000 + [True] * 30_000


def test_each_line_is_answered_before_the_next_is_written(reachmap):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([reachmap, "check", "--file", "-"], **pipes) as grader:
        for row, correct in zip(ROWS, [True, False, True, True, False], strict=True):
            print(json.dumps(row), file=grader.stdin, flush=True)
            reply = json.loads(grader.stdout.readline())
            assert reply["correct"] is correct and reply.items() >= row.items()
        assert "wrong: 2" in grader.communicate()[1]


def audited(reachmap, tmp_path, name, text, *command):
    (tmp_path / name).write_text(text)
    line = [reachmap, *command, "--file", name, "--format", "json"]
    result = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    return result.returncode, json.loads(result.stdout)


def test_a_puzzle_with_a_right_answer_is_solvable(reachmap, tmp_path):
    status, [row] = audited(reachmap, tmp_path, "n.csv", "nums,target,answer\n3 5,-15,-3*5\n", "check", "--solve")
    assert (status, row["correct"], row["reached"]) == (0, True, True)


def test_json_as_python_writes_it_is_read(reachmap, tmp_path):
    answer = "\ud83d NaN <answer>3 \u00d7 8</answer>"
    text = json_lines([{"nums": [3, 8], "target": 24, "answer": answer, "score": float("nan")}])
    status, [row] = audited(reachmap, tmp_path, "p.jsonl", text, "check")
    assert (status, row["correct"], row["score"]) == (0, True, None)
    assert "NaN" in row["answer"]


def test_a_title_that_names_the_tiles_is_no_header(reachmap, tmp_path):
    status, [row] = audited(reachmap, tmp_path, "t.csv", "Numbers, week 3\nnums;target\n3 8;24\n", "solve")
    assert (status, row["value"]) == (0, 24)


@pytest.mark.parametrize("text", ["target,nums,note\n24,[3,8]\n", "target;nums\n24;3,0 8,0\n"])
def test_a_broken_hand_is_not_read_as_another(reachmap, tmp_path, text):
    status, [row] = audited(reachmap, tmp_path, "b.csv", text, "solve")
    assert status == 2 and "is not a hand" in row["error"]


HANDS = [[3, 3, 8, 8], [1, 5, 5, 5], [4, 6]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps(HANDS)),
        ("a.json", json.dumps(HANDS, indent=2)),
        ("a.json", json.dumps(["3 3 8 8", "1 5 5 5", "4 6"])),
        ("a.json", json.dumps({"puzzles": HANDS})),
        ("a.json", json.dumps({"nums": HANDS})),
        ("a.jsonl", json_lines(HANDS)),
        ("a.txt", json_lines(HANDS)),
        ("a.txt", "3 3 8 8\n\n1 5 5 5\r\n4 6"),
        ("a.csv", "3,3,8,8\n1,5,5,5\n,,,\n4,6,,\n"),
    ],
)
def test_hands_alone_need_only_a_target(audit, name, content):
    result = audit("solve", name, content, "--target", 24)
    assert (result.returncode, column(result, "nums")) == (0, HANDS)


@pytest.mark.parametrize("write", [json_lines, parquet, arrow])
@pytest.mark.parametrize("spell", [dict, json.dumps])
def test_verl_rows_pass_with_no_flags(audit, write, spell):
    truth = spell({"numbers": [3, 8], "target": 24})
    row = {"prompt": [{"role": "user", "content": "Make it."}], "reward_model": {"ground_truth": truth}}
    result = audit("solve", "a", write([row]))
    assert (result.returncode, column(result, "value"), column(result, "prompt")) == (0, [24], [row["prompt"]])


SAMPLES = [
    {"id": 1, "nums": [3, 8], "target": 24, "answer": ["3*8", 'It\'s "easy".\n<answer>3+8</answer>']},
    {"id": 2, "nums": [4, 6], "target": 24, "answer": []},
    {"id": 3, "nums": [2, 12], "target": 24, "answer": ["2*12"]},
]


def csv_text(rows):
    text = io.StringIO()
    csv.writer(text).writerows([rows[0].keys(), *(row.values() for row in rows)])
    return text.getvalue()


@pytest.mark.parametrize("write", [json_lines, parquet, arrow, csv_text])
def test_a_list_of_answers_gives_a_row_each(audit, write):
    result = audit("check", "a", write(SAMPLES))
    assert column(result, "id") == [1, 1, 2, 3]
    assert column(result, "answer") == [*SAMPLES[0]["answer"], None, "2*12"]
    assert column(result, "read") == ["3*8", "3+8", None, "2*12"]
    assert column(result, "correct") == [True, False, False, True]
    assert not any(column(result, "duplicate"))


def test_a_line_with_a_list_of_answers_gets_a_line_each(run):
    lines = run("check", "--file", "-", stdin=json_lines(SAMPLES)).stdout.splitlines()
    assert [json.loads(line)["correct"] for line in lines] == [True, False, False, True]


def test_the_summary_shows_an_answer_when_most_do_not_parse(audit):
    text = "nums,target,answer\n3 8,24,3*8\n3 8,24,\n3 8,24,no idea\n"
    warned = audit("check", "a.csv", text).stderr
    assert "do not parse (2 of 3)" in warned and "line 4: `no idea`" in warned
    assert "most answers" not in audit("check", "a.csv", text + "3 8,24,3+8\n").stderr


ODD_COLUMNS = {
    "half": pa.array([1.5], pa.float32()).cast(pa.float16()),
    "uuid": pa.array([uuid.UUID(int=5).bytes], pa.uuid()),
    "json": pa.array(["{}"], pa.json_()),
    "tensor": pa.ExtensionArray.from_storage(
        pa.fixed_shape_tensor(pa.int8(), [2]), pa.array([[1, 2]], pa.list_(pa.int8(), 2))
    ),
    "zoned": pa.array([5], pa.timestamp("us", "Europe/Paris")),
    "seconds": pa.array([5], pa.timestamp("s")),
    "date": pa.array([5], pa.date32()),
    "time": pa.array([5], pa.time32("ms")),
    "duration": pa.array([5], pa.duration("ms")),
    "decimal": pa.array([Decimal("1.5")]),
    "wide decimal": pa.array([Decimal(10**60)], pa.decimal256(70, 0)),
    "map": pa.array([[("a", 1)]], pa.map_(pa.string(), pa.int8())),
    "dictionary": pa.array(["a"]).dictionary_encode(),
    "bytes": pa.array([b"\xff"]),
    "null": pa.array([None]),
    "view": pa.array([[1]], pa.list_view(pa.int8())),
}


@pytest.mark.parametrize("name", ODD_COLUMNS)
def test_a_column_of_any_type_is_no_reason_to_refuse_a_file(audit, run, name):
    content = parquet(pa.table({"odd": ODD_COLUMNS[name], "nums": [[3, 8]], "target": [24]}))
    result = audit("solve", "a.parquet", content)
    assert (result.returncode, column(result, "value")) == (0, [24])
    assert ("odd" in result.rows[0]) != ('"odd" is left out' in result.stderr)
    assert run("solve", "--file", "a.parquet", "--output", "b.parquet").returncode == 0


def test_parquet_as_duckdb_writes_it_is_read(audit, tmp_path):
    row = "SELECT INTERVAL 1 DAY AS wait, uuid() AS id, now() AS at, [3, 8] AS nums, 24::HUGEINT AS target"
    duckdb.sql(row).write_parquet(str(tmp_path / "d.parquet"))
    result = audit("solve", "a.parquet", (tmp_path / "d.parquet").read_bytes())
    assert (result.returncode, column(result, "value")) == (0, [24])
    assert '"wait" is left out' in result.stderr


@pytest.mark.parametrize("name", ["rows.parquet", "stream.arrow", "lz4.feather"])
def test_a_damaged_file_is_an_error_and_no_crash(run, tmp_path, name):
    draw, statuses = random.Random(1), set()
    for _ in range(60):
        content = bytearray(FORMS[name])
        content[draw.randrange(8, len(content))] ^= 1 << draw.randrange(8)
        (tmp_path / name).write_bytes(content)
        result = run("check", "--file", name)
        assert "panicked" not in result.stderr
        statuses.add(result.returncode)
    assert statuses == {1, 2}


def test_text_is_the_same_however_it_is_cut_into_blocks(audit):
    draw = random.Random(2)
    notes = ["".join(draw.choices('aé€😀"\\,\n\r]}', k=draw.randrange(200))) for _ in range(3000)]
    rows = [{"nums": [1], "target": 1, "note": f"a{note}"} for note in notes]
    for text in csv_text(rows), json.dumps({"rows": rows}, ensure_ascii=False):
        result = audit("solve", "a", text, "--memory", "30M")
        assert column(result, "note") == [row["note"] for row in rows]


def test_a_late_row_can_add_a_key_or_change_a_type(audit):
    rows = [{"nums": [1], "score": 1}] * 2000 + [{"nums": [1], "score": 0.5, "late": "yes"}]
    result = audit("solve", "a.jsonl", json_lines(rows), "--target", 1, "--memory", "30M")
    assert [(row["score"], row["late"]) for row in result.rows[-2:]] == [(1, None), (0.5, "yes")]
