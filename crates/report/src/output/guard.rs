//! Which files a result may replace.

use super::Origin;
use reachmap_analysis::tables::parquet::{RULES_KEY, stored_value};
use std::path::{self, Path};

/// Permits saving to `path`, or says why not and what would work.
pub(super) fn permit(path: &Path, origin: &Origin, force: bool) -> Result<(), String> {
    if is_in_dataset(path) {
        return Err("that place is kept for a dataset's own files; name a file outside the dataset".into());
    }
    let Ok(existing) = path.canonicalize() else { return Ok(()) };
    if origin.inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == existing)) {
        return Err("it is this command's input; name another file".into());
    }
    if !existing.is_file() {
        return Err("it exists and is not a plain file; name another file".into());
    }
    let held = match stored_value(path, RULES_KEY) {
        _ if force => return Ok(()),
        Some(rules) if rules == origin.rules => return Ok(()),
        Some(rules) => format!("it holds a result of other rules ({rules})"),
        None => "it exists, and does not say which rules made it".into(),
    };
    Err(format!("{held}; name another file, or pass --force to replace it"))
}

/// Whether `path` is in one of a dataset's own folders, or is its manifest.
fn is_in_dataset(path: &Path) -> bool {
    let is_dataset = |dir: &Path| dir.join("manifest.json").is_file();
    let Some(dir) = path::absolute(path).ok().and_then(|path| Some(path.parent()?.to_owned())) else { return false };
    let dir = dir.canonicalize().unwrap_or(dir);
    let is_own_folder = ["bitmaps", "summaries", "tables"].iter().any(|name| dir.ends_with(name));
    (is_own_folder && dir.parent().is_some_and(is_dataset)) || (is_dataset(&dir) && path.ends_with("manifest.json"))
}
