//! The part of a study's file that makes one table, for its page to show.

use super::Study;
use itertools::Itertools;

impl Study {
    /// A table's definition as TOML, after those of the earlier tables that it reads. A riddle's own tables have none.
    pub fn definition(&self, name: &str) -> Option<String> {
        let mut sections: Vec<String> = Vec::new();
        for (earlier, table) in self.tables[..=self.tables.get_index_of(name)?].iter().rev() {
            if earlier == name || sections.iter().any(|section| reads(section, earlier)) {
                let keys = table.written.iter().map(|(key, value)| format!("{key} = {value}")).join("\n");
                sections.push(format!("[tables.{earlier}]\n{keys}"));
            }
        }
        Some(sections.iter().rev().join("\n\n"))
    }
}

/// Whether a table's name follows `FROM`, `JOIN` or a comma. A column of the same name may count too, which only makes
/// the definition longer.
fn reads(section: &str, table: &str) -> bool {
    let spaced = section.replace(',', " , ");
    let words = spaced.split(|c: char| !c.is_alphanumeric() && !"_-,".contains(c)).filter(|word| !word.is_empty());
    words.tuple_windows().any(|(before, word)| {
        word.eq_ignore_ascii_case(table) && ["from", "join", ","].iter().any(|key| before.eq_ignore_ascii_case(key))
    })
}
