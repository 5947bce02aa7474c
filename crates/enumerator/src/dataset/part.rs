//! A part's columns: a [`Batch`] to Arrow and back.

use super::Keep;
use super::manifest::Header;
use super::sealed::Template;
use crate::enumerate::Batch;
use crate::measure::{Measure, MeasureSet};
use crate::rules::{MaxValue, Region, Rules, Tile};
use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Int8Type, Int16Type, Int32Type, Int64Type};
use arrow_array::{
    ArrayRef, ArrowPrimitiveType, FixedSizeBinaryArray, Float32Array, Int64Array, LargeListArray, ListArray,
    PrimitiveArray, RecordBatch,
};
use arrow_buffer::{ArrowNativeType, Buffer, OffsetBuffer};
use arrow_schema::{ArrowError, DataType, Field, FieldRef};
use std::sync::Arc;

/// Tiles are Int64. Format version 1 has them in the narrowest signed type that holds them all.
fn tile_field(header: &Header) -> FieldRef {
    let largest = header.rules.pool().stacks().last().map_or(0, |stack| stack.tile);
    let tile_type = match largest {
        _ if header.format_version > 1 => DataType::Int64,
        ..0x80 => DataType::Int8,
        0x80..0x8000 => DataType::Int16,
        0x8000..0x8000_0000 => DataType::Int32,
        _ => DataType::Int64,
    };
    Arc::new(Field::new_list_field(tile_type, true))
}

pub(super) fn template(header: &Header) -> Template {
    let mut fields = vec![
        Field::new("hand", DataType::List(tile_field(header)), false),
        Field::new("count", DataType::Int64, false),
    ];
    if header.keep == Keep::Bitmaps {
        let bytes = header.rules.targets().bitmap_bytes() as i32;
        fields.push(Field::new("bitmap", DataType::FixedSizeBinary(bytes), false));
    }
    for measure in header.measure.iter() {
        let item = Field::new_list_field(measure_type(measure, &header.rules), true);
        fields.push(Field::new(measure.column(), DataType::LargeList(item.into()), false));
    }
    Template::new(header, fields)
}

/// A measure has 32 bits where no sum of two can overflow them, since there are far more pairs than hands.
fn measure_type(measure: Measure, rules: &Rules) -> DataType {
    let (arithmetic, largest) = (rules.arithmetic(), Region::whole(rules).largest_hand(rules.pool().stacks()));
    // Under the four operations, a step at most multiplies its operands' sums of numerator and denominator.
    let of_tiles = || largest.iter().fold(1u64, |bound, &tile| bound.saturating_mul(tile as u64 + 1));
    let is_small = match measure {
        Measure::Difficulty => return DataType::Float32,
        Measure::FewestTiles => true,
        // Seven tiles have 27 million distinct expressions.
        Measure::Solutions | Measure::MinimalSolutions => arithmetic.ops.is_basic() && rules.hand_size() <= 7,
        Measure::LargestStep => arithmetic.cap().map_or_else(of_tiles, MaxValue::get) < 1 << 30,
    };
    if is_small { DataType::Int32 } else { DataType::Int64 }
}

pub(super) fn encode(template: &Template, rules: &Rules, mut batch: Batch) -> Result<RecordBatch, ArrowError> {
    fn narrow<T: ArrowPrimitiveType>(tiles: &[Tile]) -> ArrayRef {
        let narrowed: Vec<_> = tiles.iter().map(|&tile| T::Native::usize_as(tile as usize)).collect();
        Arc::new(PrimitiveArray::<T>::new(narrowed.into(), None))
    }
    let DataType::List(field) = template.schema.field(0).data_type().clone() else {
        return Err(ArrowError::SchemaError("a part starts with a list of tiles".into()));
    };
    let tiles = match field.data_type() {
        DataType::Int8 => narrow::<Int8Type>(&batch.tiles),
        DataType::Int16 => narrow::<Int16Type>(&batch.tiles),
        DataType::Int32 => narrow::<Int32Type>(&batch.tiles),
        _ => Arc::new(Int64Array::from(batch.tiles)),
    };
    let mut measures = Vec::<ArrayRef>::new();
    for measure in Measure::ALL {
        let Ok(DataType::LargeList(item)) = template.schema.field_with_name(measure.column()).map(Field::data_type)
        else {
            continue;
        };
        let (values, scale) =
            (std::mem::take(&mut batch.measures[measure as usize]), measure.scale().unwrap_or(1.0) as f32);
        let values = match item.data_type() {
            DataType::Int32 => narrow::<Int32Type>(&values),
            DataType::Float32 => {
                Arc::new(Float32Array::from_iter_values(values.iter().map(|&value| value as i32 as f32 / scale)))
            }
            _ => Arc::new(Int64Array::from(values)),
        };
        let offsets = OffsetBuffer::from_lengths(batch.counts.iter().map(|&count| count as usize));
        measures.push(Arc::new(LargeListArray::try_new(item.clone(), offsets, values, None)?));
    }
    let offsets = OffsetBuffer::from_repeated_length(rules.hand_size(), batch.counts.len());
    let mut columns: Vec<ArrayRef> =
        vec![Arc::new(ListArray::try_new(field, offsets, tiles, None)?), Arc::new(Int64Array::from(batch.counts))];
    if template.schema.fields().len() > columns.len() {
        let bytes = rules.targets().bitmap_bytes() as i32;
        columns.push(Arc::new(FixedSizeBinaryArray::try_new(bytes, Buffer::from_vec(batch.bitmaps), None)?));
    }
    columns.extend(measures);
    RecordBatch::try_new(template.schema.clone(), columns)
}

/// The columns that [`decode`] needs in order to give what is `wanted`, and those of the `stored` measures that are.
pub(super) fn projection(wanted: Keep, stored: MeasureSet, measures: MeasureSet) -> Vec<usize> {
    let measures = stored.iter().zip(3..).filter(|&(measure, _)| measures.contains(measure)).map(|(_, column)| column);
    (0..if wanted == Keep::Bitmaps { 3 } else { 2 }).chain(measures).collect()
}

/// The rows, or nothing if the columns are not a part's.
pub(super) fn decode(rows: RecordBatch) -> Option<Batch> {
    fn widen<T: ArrowPrimitiveType<Native: Into<Tile>>>(tiles: &ArrayRef) -> Option<Vec<Tile>> {
        Some(tiles.as_primitive_opt::<T>()?.values().iter().map(|&tile| tile.into()).collect())
    }
    let stored = rows.column_by_name("hand")?.as_list_opt::<i32>()?.values();
    let tiles = widen::<Int8Type>(stored)
        .or_else(|| widen::<Int16Type>(stored))
        .or_else(|| widen::<Int32Type>(stored))
        .or_else(|| widen::<Int64Type>(stored))?;
    let counts = widen::<Int64Type>(rows.column_by_name("count")?)?;
    let bitmaps = match rows.column_by_name("bitmap") {
        Some(column) => column.as_fixed_size_binary_opt()?.values().clone(),
        None => Buffer::default(),
    };
    let mut measures = <[Vec<i64>; Measure::ALL.len()]>::default();
    for (measure, values) in Measure::ALL.into_iter().zip(&mut measures) {
        let Some(column) = rows.column_by_name(measure.column()) else { continue };
        let stored = column.as_list_opt::<i64>()?.values();
        *values = match measure.scale() {
            Some(scale) => {
                let floats = stored.as_primitive_opt::<Float32Type>()?.values();
                floats.iter().map(|&value| i64::from((value * scale as f32 + 0.5) as i32)).collect()
            }
            None => widen::<Int32Type>(stored).or_else(|| widen::<Int64Type>(stored))?,
        };
        (values.len() as i64 == counts.iter().sum::<i64>()).then_some(())?;
    }
    // As the buffer's last owner we can take it without a copy.
    drop(rows);
    Some(Batch { tiles, counts, measures, bitmaps: bitmaps.into_vec().unwrap_or_else(|shared| shared.to_vec()) })
}
