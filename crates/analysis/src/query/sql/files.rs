//! The files that a statement may read, and those that a name stands for.

use crate::query::error::{QueryError, Result, Unreadable};
use glob::Pattern;
use std::path::{Component, Path, PathBuf};

/// The files that `read_csv` and `read_parquet` may open. None may open a URL.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileAccess {
    /// Any file. A relative path starts from the current folder.
    Anywhere,
    /// Only plain files under this folder, once links are followed. A relative path starts from it.
    Under(PathBuf),
    /// No file.
    Nowhere,
}

impl FileAccess {
    /// The files that a name stands for: itself, the matches of a pattern, or a folder's files with this extension.
    pub(super) fn expand(&self, name: &str, extension: &str) -> Result<Vec<PathBuf>> {
        self.find(name, extension).map_err(|source| QueryError::File { path: name.into(), source })
    }

    fn find(&self, name: &str, extension: &str) -> Result<Vec<PathBuf>, Unreadable> {
        if name.contains("://") {
            return Err(Unreadable::Url);
        }
        let folder = match self {
            Self::Anywhere => PathBuf::new(),
            Self::Under(folder) => folder.canonicalize()?,
            Self::Nowhere => return Err(Unreadable::NoAccess),
        };
        let is_confined = *self != Self::Anywhere;
        let outside = || Unreadable::Outside(folder.clone());
        let path = folder.join(name);
        if is_confined && (!path.starts_with(&folder) || path.components().any(|part| part == Component::ParentDir)) {
            return Err(outside());
        }

        let escaped = |path: &Path| PathBuf::from(Pattern::escape(&path.to_string_lossy()));
        let pattern = match path.metadata() {
            Ok(found) if found.is_dir() => escaped(&path).join(format!("**/*.{extension}")),
            Ok(_) => escaped(&path),
            Err(_) if name.contains(['*', '?', '[']) => escaped(&folder).join(name),
            Err(error) => return Err(error.into()),
        };
        let mut files = Vec::new();
        for file in glob::glob(&pattern.to_string_lossy())? {
            let file = file.map_err(std::io::Error::from)?;
            if is_confined
                && !file.canonicalize().is_ok_and(|real| real.starts_with(&folder) && (real.is_file() || real.is_dir()))
            {
                return Err(outside());
            }
            if !file.is_dir() {
                files.push(file);
            }
        }
        if files.is_empty() { Err(Unreadable::NoMatch) } else { Ok(files) }
    }
}
