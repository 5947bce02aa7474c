//! What a study's page holds: whole tables, how they are made, plots and its place in the index.

use crate::{reachmap, read};
use pulldown_cmark::{Event, Options, Parser, Tag};
use std::fs;
use std::path::Path;
use tempfile::{TempDir, tempdir};

const RULES: &str = "[rules]\npool = '1-9'\nhand = 3\ntargets = '1-40'\n";

const GRID: &str = "
[tables.grid]
sql = 'SELECT target % 10 AS units, target // 10 AS tens, hands FROM targets ORDER BY hands, target'
[plots.map]
kind = 'heat-map'
table = 'grid'
x = 'units'
y = 'tens'
value = 'hands'
caption = 'A map.'
";

/// Analyzes the study `game` in `dir`, and returns what was printed.
fn analyze_in(dir: &Path, page: &str, rest: &str, status: i32) -> String {
    fs::write(dir.join("game.toml"), format!("format = 1\npage = '''\n{page}'''\n{RULES}{rest}")).unwrap();
    reachmap(dir, "analyze game.toml", status)
}

fn analyzed(page: &str, rest: &str) -> TempDir {
    let dir = tempdir().unwrap();
    analyze_in(dir.path(), page, rest, 0);
    dir
}

/// The text of each block of code in a page.
fn code_blocks(page: &str) -> Vec<String> {
    let events: Vec<_> = Parser::new(page).collect();
    let code = |pair: &[Event]| match pair {
        [Event::Start(Tag::CodeBlock(_)), Event::Text(text)] => Some(text.to_string()),
        _ => None,
    };
    events.windows(2).filter_map(code).collect()
}

#[test]
fn a_heat_map_has_a_cell_for_each_row_and_its_numbers_ascend() {
    let svg = read(analyzed("{{ plot('map') }}", GRID).path(), "reports/game/map.svg");
    let (cells, key) = svg.split_once("\nhands\n").unwrap();
    assert_eq!(cells.matches("<rect").count(), 40);
    let ticks: String = cells.lines().filter(|line| line.parse::<u8>().is_ok()).collect();
    assert_eq!(ticks, "012340123456789");
    // The rows ascend by value, so the first cell and the last have the colours at the ends of the key.
    let ends = |svg: &str| {
        let colours: Vec<_> =
            svg.split("<rect").skip(1).map(|rect| rect.split_once("fill=").unwrap().1[..9].to_owned()).collect();
        [colours[0].clone(), colours[colours.len() - 1].clone()]
    };
    assert_eq!(ends(cells), ends(key));
}

#[test]
fn a_plot_that_cannot_be_drawn_says_why() {
    for (old, new, expected) in [
        ("value = 'hands'", "", "a heat map takes `value`"),
        ("heat-map", "bars", "`value` goes with kind"),
        ("y = 'tens'", "y = 'units'", "several rows have units = "),
        ("y = 'tens'", "y = 'ten'", "no column `ten`; use one of units, tens, hands"),
        (", hands FROM", ", [target] AS hands FROM", "`hands` must hold numbers"),
    ] {
        let rest = GRID.replace(old, new).replace("BY hands, ", "BY ");
        let printed = analyze_in(tempdir().unwrap().path(), "{{ plot('map') }}", &rest, 2);
        assert!(printed.contains(expected), "{printed}");
    }
}

#[test]
fn what_follows_a_table_on_the_next_line_is_not_in_it() {
    let page = "Above.\n{{ table('grid') }}\n{{ plot('map') }}\n{{ table('grid') }}\nBelow.\n\n| a |\n| - |\n| 1 |\n{{ plot('map') }}";
    let page = read(analyzed(page, GRID).path(), "reports/game.md");
    let starts = |is_wanted: fn(&Tag) -> bool| {
        Parser::new_ext(&page, Options::ENABLE_TABLES)
            .filter(|event| matches!(event, Event::Start(tag) if is_wanted(tag)))
            .count()
    };
    assert_eq!(starts(|tag| matches!(tag, Tag::TableRow)), 40 + 40 + 1, "{page}");
    assert_eq!(starts(|tag| matches!(tag, Tag::Image { .. })), 2);
}

#[test]
fn one_run_reports_each_mistake_of_a_page_once() {
    let page = "{% set first = gird[0] %}\n{{ first.hands }} {{ grid[0].hnds }}\n{{ table('grid',\n['ten']) }}\n\
                {% for row in rows %}{{ row.a }}{% endfor %}\n{% if nothing %}x{% endif %}\n{{ plot('pie') }} {{ 1 + }}\n\
                {{ plot('map') }} {{ table('grid', row=3) }}";
    let rest = GRID.replace("x = 'units'", "x = 'ones'") + "[findings]\nBest = '{{ grid[99].hands }}'";
    let printed = analyze_in(tempdir().unwrap().path(), page, &rest, 2);
    for expected in [
        "10 mistakes",
        "no column `ones`",
        "the finding `Best`",
        "gird[0]",
        "grid[0].hnds }}`; `grid` has 40 rows, with the columns units, tens, hands",
        "no column `ten` among [units, tens, hands]",
        "`page`:5), at `{% for row in rows %}`",
        "if nothing",
        "no plot `pie`",
        "{{ 1 + }}",
        "argument 'row'",
    ] {
        assert!(printed.contains(expected), "no {expected} in:\n{printed}");
    }
}

#[test]
fn a_block_that_is_never_closed_is_one_mistake() {
    let printed = analyze_in(tempdir().unwrap().path(), "{% if grid %}", GRID, 2);
    assert_eq!(printed.matches("expected end of block").count(), 1, "{printed}");
}

#[test]
fn one_run_reports_each_mistake_of_a_study_once_and_none_that_follows_from_another() {
    let page = "{{ table('misspelt') }} {{ table('after-it') }} {{ unread[0].x }} {{ plot('unread') }} {{ plot('late') }}\n\
                {{ plot('wrong') }} {{ table('by_set') }} {{ grid[0].hnds }}";
    let parts = "
        [sets.first]
        [sets.unread]
        numbrs = 'rational'
        keep = 'all'
        [sets.unfit]
        hand = 40
        [tables]
        misspelt.sql = 'SELECT cuont FROM hands'
        after-it.sql = 'SELECT * FROM misspelt'
        unread.draft = { limt = 1 }
        by_set = { sql = 'SELECT 1', sets = ['unread', 'unfit'] }
        no_set = { sql = 'SELECT 1', set = 'secnod' }
        no_hand.common = 'SELECT 1 AS tiles'
        [plots]
        unread = { kind = 'pie', table = 'grid', x = 'units', y = 'tens', caption = '' }
        late = { kind = 'bars', table = 'misspelt', x = 'a', y = 'b', caption = '' }
        wrong = { kind = 'bars', table = 'grid', x = 'ones', y = 'twos', caption = '' }
        [sources]
        book = 'A book.'";
    let figure = |keys: &str| format!("\n[[figures]]\nname = 'n'\npublished = 1\n{}", keys.replace("; ", "\n"));
    let figures = [
        "table = 'grid'; column = 'hnads'; source = 'boko'",
        "table = 'gird'; column = 'hands'; source = 'book'",
        "table = 'unread'; column = 'hands'; source = 'book'",
        "table = 'grid'; colunm = 'hands'; source = 'book'",
    ];
    let dir = tempdir().unwrap();
    let printed = analyze_in(dir.path(), page, &format!("{parts}\n{GRID}{}", figures.map(figure).concat()), 2);
    let expected = [
        "`numbrs`",
        "keep: unknown variant `all`",
        "rule set `unfit`",
        "no column cuont; the columns are hand, count",
        "`limt`",
        "table `no_set`: there is no rule set `secnod`",
        "table `no_hand`: there is no column `hand`; use one of tiles",
        "`pie`",
        "plot `wrong`: there is no column `ones`; use one of units, tens, hands",
        "no column `twos`",
        "no column `hnads`",
        "no source `boko`",
        "no table `gird`",
        "`colunm`",
        "grid[0].hnds",
    ];
    for expected in expected.into_iter().chain([format!("found {} mistakes", expected.len()).as_str()]) {
        assert!(printed.contains(expected), "no {expected} in:\n{printed}");
    }
    assert!(!dir.path().join("reports/game.md").exists());
}

#[test]
fn a_cut_table_says_of_how_many_and_links_to_all_its_rows() {
    let rest = format!("{GRID}[tables.all]\nsql = \"SELECT '=1+1' AS note, * FROM pairs ORDER BY hand, target\"");
    let dir = analyzed("{{ table('grid', ['units'], rows=3) }} {{ table('all') }}", &rest);
    let (page, all) = (read(dir.path(), "reports/game.md"), read(dir.path(), "reports/game/all.csv"));
    assert!(page.contains("This shows 3 of 40 rows. [grid.csv](<game/grid.csv>)"), "{page}");
    assert!(page.contains(&format!("This shows 500 of {} rows.", all.lines().count() - 1)), "{page}");
    assert!(all.starts_with("note,hand,target\n'=1+1,1 2 3,1\n"), "{all}");
    assert_eq!(read(dir.path(), "reports/game/grid.csv").lines().count(), 41);

    fs::write(dir.path().join("reports/game/mine.csv"), "a\n").unwrap();
    analyze_in(dir.path(), "{{ table('grid', rows=40) }}", &rest, 0);
    assert!(!read(dir.path(), "reports/game.md").contains("This shows"));
    let left: Vec<_> =
        fs::read_dir(dir.path().join("reports/game")).unwrap().map(|file| file.unwrap().file_name()).collect();
    assert_eq!(left, ["mine.csv"]);
}

#[test]
fn the_definition_under_a_table_makes_it_again() {
    let rest = format!(
        "{GRID}[tables.unused]\nsql = 'SELECT 1'\n[tables.top]\nsql = \"\"\"\nSELECT hand, '```\n\n\n</details>' AS odd\n\
         FROM best ORDER BY hand LIMIT 2\"\"\"\n[tables.made]\nsolve = 'SELECT * FROM Top, (SELECT 7 AS target)'"
    );
    let page = "{{ table('made', rows=1) }}";
    let first = analyzed(page, &rest);
    let [definition] = &code_blocks(&read(first.path(), "reports/game.md"))[..] else { panic!("not one definition") };
    assert!(!definition.contains("unused") && !definition.contains("grid"), "{definition}");
    assert_eq!(
        read(analyzed(page, definition).path(), "reports/game/made.csv"),
        read(first.path(), "reports/game/made.csv")
    );
}

#[test]
fn a_key_names_the_further_operators_of_each_expression() {
    let dir = tempdir().unwrap();
    reachmap(dir.path(), "analyze four-fours", 0);
    let page = read(dir.path(), "reports/four-fours.md");
    let key: Vec<_> = page.lines().filter(|line| line.starts_with("| ") && line.contains('`')).collect();
    assert_eq!(key.len(), 101);
    for row in key {
        for (sign, name) in [("sqrt(", "a square root"), ("!", "factorial"), ("^", "a power"), (".(", "recurring")] {
            assert_eq!(row.contains(sign), row.contains(name), "{row}");
        }
    }
}

#[test]
fn the_index_is_in_the_order_that_its_studies_give() {
    let dir = tempdir().unwrap();
    for (name, index) in [
        ("a", ""),
        ("b", "index = { group = 'Dice' }"),
        ("c", "index = { group = 'Cards', place = 3 }"),
        ("d", "index = { group = 'Dice', place = 4 }"),
        ("e", "index = { group = 'Dice', place = 2 }"),
    ] {
        fs::write(dir.path().join(format!("{name}.toml")), format!("format = 1\n{index}\n{RULES}")).unwrap();
    }
    reachmap(dir.path(), "analyze a.toml b.toml c.toml d.toml e.toml", 0);
    let index = read(dir.path(), "reports/index.md");
    let headings: Vec<_> = index
        .lines()
        .filter(|line| line.starts_with("##"))
        .filter_map(|line| line.split([' ', '[', ']']).nth(1 + line.matches('[').count()))
        .collect();
    assert_eq!(headings, ["Dice", "e", "d", "b", "Cards", "c", "Other", "a", "Not"]);
}
