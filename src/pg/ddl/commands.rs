//! What a command that has just run may have changed. Most are dismissed by their form alone.

use std::ffi::CStr;

use pgrx::pg_sys::{self, AlterTableType, List, Node, Oid};

use crate::pg::catalog::scan::{Key, catalog_rows, earlier_catalog_rows};
use crate::pg::catalog::tree::{items, node_as};
use crate::pg::fmgr::call::Call;

/// A command that can concern a generated column.
pub enum Command {
    /// It has replaced or altered one of these, which have one name.
    Functions(Vec<Oid>),
    /// It has given a table's columns defaults, expressions or types.
    Table { table: Oid, changes_types: bool },
}

impl Command {
    /// The command that an event trigger is called for.
    pub fn of(call: Call) -> Option<Self> {
        // SAFETY: the server passes the command as it was parsed, and each node's kind is checked.
        unsafe {
            let parsed = node_as::<pg_sys::EventTriggerData>(call.context())?.parsetree;
            if let Some(creation) = node_as::<pg_sys::CreateFunctionStmt>(parsed) {
                (creation.replace && may_be_folded(creation))
                    .then(|| functions_named(creation.funcname))?
            } else if let Some(change) = node_as::<pg_sys::AlterFunctionStmt>(parsed) {
                functions_named((*change.func).objname)
            } else if let Some(creation) = node_as::<pg_sys::CreateStmt>(parsed) {
                let has_generated =
                    items(creation.tableElts).iter().any(|&part| is_generated(part));
                table_named(has_generated.then_some(creation.relation)?, false)
            } else {
                let change = node_as::<pg_sys::AlterTableStmt>(parsed)?;
                let steps = items::<pg_sys::AlterTableCmd>(change.cmds);
                let changes_types =
                    steps.iter().any(|&step| (*step).subtype == AlterTableType::AT_AlterColumnType);
                let matters = changes_types || steps.iter().any(|&step| sets_expression(&*step));
                table_named(matters.then_some(change.relation)?, changes_types)
            }
        }
    }
}

/// The planner inlines only SQL, and runs only what is immutable.
unsafe fn may_be_folded(function: &pg_sys::CreateFunctionStmt) -> bool {
    // SAFETY: the caller passes a live statement, in which both of these options have a text.
    let has = |name: &CStr, value: &CStr| unsafe {
        items::<pg_sys::DefElem>(function.options).iter().any(|&option| {
            CStr::from_ptr((*option).defname) == name
                && CStr::from_ptr(pg_sys::defGetString(option)) == value
        })
    };
    !function.sql_body.is_null() || has(c"language", c"sql") || has(c"volatility", c"immutable")
}

unsafe fn sets_expression(step: &pg_sys::AlterTableCmd) -> bool {
    match step.subtype {
        // SAFETY: this step has the column's definition.
        AlterTableType::AT_AddColumn => unsafe { is_generated(step.def) },
        // SAFETY: this step has the default, or null if it drops that.
        AlterTableType::AT_ColumnDefault => unsafe { may_make_ids(step.def) },
        #[cfg(not(any(feature = "pg14", feature = "pg15", feature = "pg16")))]
        AlterTableType::AT_SetExpression => true,
        _ => false,
    }
}

/// A constant does not, with or without a cast.
unsafe fn may_make_ids(default: *mut Node) -> bool {
    // SAFETY: the caller passes a live node or null, and a cast has an argument.
    unsafe {
        let value = node_as::<pg_sys::TypeCast>(default).map_or(default, |cast| cast.arg);
        value.as_ref().is_some_and(|value| value.type_ != pg_sys::NodeTag::T_A_Const)
    }
}

unsafe fn is_generated(definition: *mut Node) -> bool {
    // SAFETY: the caller passes a live node, and a column's definition has a list of constraints.
    unsafe {
        node_as::<pg_sys::ColumnDef>(definition).is_some_and(|column| {
            let generates = pg_sys::ConstrType::CONSTR_GENERATED;
            items::<pg_sys::Constraint>(column.constraints)
                .iter()
                .any(|&one| (*one).contype == generates)
        })
    }
}

unsafe fn table_named(name: *mut pg_sys::RangeVar, changes_types: bool) -> Option<Command> {
    let (no_lock, may_be_missing) = (pg_sys::NoLock as _, pg_sys::RVROption::RVR_MISSING_OK as _);
    // SAFETY: the caller passes a table's name, and the command has locked that table.
    let table = unsafe {
        pg_sys::RangeVarGetRelidExtended(name, no_lock, may_be_missing, None, std::ptr::null_mut())
    };
    (table != pg_sys::InvalidOid).then_some(Command::Table { table, changes_types })
}

unsafe fn functions_named(qualified: *mut List) -> Option<Command> {
    // SAFETY: the caller passes a qualified name, which outlives the key.
    let key = unsafe {
        let (mut schema, mut name) = (std::ptr::null_mut(), std::ptr::null_mut());
        pg_sys::DeconstructQualifiedName(qualified, &mut schema, &mut name);
        Key::name(pg_sys::Anum_pg_proc_proname, CStr::from_ptr(name))
    };
    let (catalog, index) = (pg_sys::ProcedureRelationId, Some(pg_sys::ProcedureNameArgsNspIndexId));
    let found = catalog_rows(catalog, index, &[key], |row| row.get(pg_sys::Anum_pg_proc_oid));
    Some(Command::Functions(found))
}

/// Whether these rows of a catalog may be other than they were before the command.
pub fn has_changed(catalog: Oid, index: u32, keys: &[Key]) -> bool {
    let now = catalog_rows(catalog, Some(index), keys, |row| Some(row.bytes()));
    earlier_catalog_rows(catalog, index, keys, |row| Some(row.bytes())) != Some(now)
}
