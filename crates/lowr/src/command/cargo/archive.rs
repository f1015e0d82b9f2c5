//! Compiles the bitcode in an `rlib` or a static library.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::Cursor;
use std::path::Path;

use ar_archive_writer::{ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember, write_archive_to_stream};
use object::read::archive::ArchiveFile;

use lowr_read::is_bitcode;

use super::batch::Batch;
use crate::command::{Outcome, files};

/// The same archive with code for its bitcode, and a new index. `None` if it has no bitcode.
pub fn compile(path: &Path, batch: &Batch) -> Outcome<Option<Vec<u8>>> {
    let fail = |problem: &dyn Display| format!("cannot rewrite '{}': {problem}", path.display());
    let contents = files::read(Some(path))?;
    let members = members_of((*contents).as_ref()).map_err(|error| fail(&error))?;
    let modules = Vec::from_iter(members.iter().filter(|it| is_bitcode(it.1)).map(|it| (&*it.0, it.1)));
    if modules.is_empty() {
        return Ok(None);
    }
    let compiled = batch.compile(&modules)?;
    let mut objects = compiled.iter().map(Vec::as_slice);
    let members = Vec::from_iter(members.iter().map(|&(ref name, bytes)| {
        let object = if is_bitcode(bytes) { objects.next() } else { None };
        NewArchiveMember::new(object.unwrap_or(bytes), &DEFAULT_OBJECT_READER, name.to_string())
    }));
    let mut archive = Cursor::new(Vec::new());
    write_archive_to_stream(&mut archive, &members, ArchiveKind::Gnu, false, None).map_err(|error| fail(&error))?;
    Ok(Some(archive.into_inner()))
}

fn members_of(archive: &[u8]) -> object::Result<Vec<(Cow<'_, str>, &[u8])>> {
    let members = ArchiveFile::parse(archive)?.members();
    members.map(|member| member.and_then(|it| Ok((String::from_utf8_lossy(it.name()), it.data(archive)?)))).collect()
}
