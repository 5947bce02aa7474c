use reachmap_analysis::riddles::Riddle;

fn riddle(kind: &str, settings: &str) -> Result<Riddle, String> {
    Riddle::new(kind, settings.parse().unwrap()).map_err(|error| error.to_string())
}

fn cells(riddle: &Riddle, table: &str, column: &str) -> Vec<String> {
    let (_, table) = riddle.tables().unwrap().into_iter().find(|(name, _)| name == table).unwrap();
    table.column(column).unwrap().as_materialized_series().iter().map(|cell| cell.str_value().into()).collect()
}

#[test]
fn a_false_recurrence_fails_its_check() {
    let with = |shift| {
        format!(
            "first = 20\nrecurrence = {{ lag = 18, shift = {shift}, tail = 2, multiplier = '101010101010101010101' }}"
        )
    };
    assert_eq!(cells(&riddle("digits", &with(22)).unwrap(), "recurrence", "holds"), ["true", "true"]);
    assert_eq!(cells(&riddle("digits", &with(21)).unwrap(), "recurrence", "holds"), ["false", "false"]);
}

#[test]
fn the_formula_holds_in_other_bases() {
    for base in [4, 6, 8, 12, 16] {
        let riddle = riddle("digits", &format!("base = {base}\nmodulus = {}\nfirst = 30", base + 1)).unwrap();
        let computed = cells(&riddle, "odd_lengths", "first_digit");
        assert!(!computed.is_empty());
        assert_eq!(computed, cells(&riddle, "odd_lengths", "formula"));
    }
}

#[test]
fn a_bad_setting_is_quoted() {
    assert!(riddle("digits", "modulos = 7").unwrap_err().contains("at `modulos = 7`: unknown field"));
    let settings = "puzzle.rows = [{}]\nvariants.a.without = ['row Z suits']";
    assert!(riddle("grid", settings).unwrap_err().contains("there is no clue `row Z suits`"));
    let settings = "landings.'../a' = { strategy = 'median', trooper = [] }";
    assert!(riddle("rendezvous", settings).unwrap_err().contains("cannot name a landing"));
}
