//! A table about the places of a grid, as a map of each of its columns.

use crate::base::table::{Column, Table};
use crate::render::plot::{Axis, Figure, Levels, Panel};

const MAX_MAPS: usize = 6;
const MAX_TILES: usize = 4_000_000;

/// The pixels across one map, of which two stand side by side.
const WIDTH: f32 = 356.0;

/// A table whose traces are all named `x/y`, each once.
pub struct Places<'a> {
    table: &'a Table,
    /// The least x and y, and how many there are of each.
    first: [i64; 2],
    size: [usize; 2],
    /// The tile of each row, counted with y fastest.
    tiles: Vec<usize>,
}

struct Map<'a> {
    name: &'a str,
    values: Vec<f64>,
    levels: Levels,
}

impl<'a> Places<'a> {
    pub fn of(table: &'a Table) -> Option<Self> {
        let names = table.column("trace")?;
        let spots = (0..table.len()).map(|row| coordinates(names.text(row)?));
        let spots: Vec<[i64; 2]> = spots.collect::<Option<_>>()?;

        let mut first = [0; 2];
        let mut size = [0; 2];
        for side in 0..2 {
            let along = spots.iter().map(|spot| spot[side]);
            first[side] = along.clone().min()?;
            size[side] = (along.max()? - first[side] + 1) as usize;
        }
        let count = size[0].checked_mul(size[1]).filter(|it| *it <= MAX_TILES)?;

        let tiles = spots
            .iter()
            .map(|[x, y]| (x - first[0]) as usize * size[1] + (y - first[1]) as usize);
        let tiles: Vec<usize> = tiles.collect();
        let mut is_taken = vec![false; count];
        let are_distinct = tiles
            .iter()
            .all(|tile| !std::mem::replace(&mut is_taken[*tile], true));
        are_distinct.then_some(Self {
            table,
            first,
            size,
            tiles,
        })
    }

    /// `None` if no column has numbers or truths.
    pub fn figure(&self, title: String) -> Option<Figure> {
        let columns = self.table.columns.iter();
        let mut maps: Vec<Map> = columns
            .filter_map(|(name, cells)| Map::new(name, cells))
            .collect();

        // A column such as `pending` is often the same everywhere, and then shows nothing.
        if maps.iter().any(Map::varies) {
            maps.retain(Map::varies);
        }

        let mut figure = Figure::titled(title);
        if maps.len() > MAX_MAPS {
            figure.notes.push(format!(
                "The first {MAX_MAPS} of {} columns are drawn.",
                maps.len()
            ));
        }
        figure.columns = maps.len().min(2);
        figure.panels = maps
            .iter()
            .take(MAX_MAPS)
            .map(|map| self.panel(map))
            .collect();
        (!maps.is_empty()).then_some(figure)
    }

    fn panel(&self, map: &Map) -> Panel {
        let [columns, rows] = self.size;
        let mut values = vec![f64::NAN; columns * rows];
        for (tile, value) in self.tiles.iter().zip(&map.values) {
            values[*tile] = *value;
        }

        // Tiles are square, unless the grid is long and thin.
        let height = (WIDTH * rows as f32 / columns as f32).clamp(WIDTH / 6.0, WIDTH * 1.5);
        let mut panel = Panel::new(self.axis("x", 0), self.axis("y", 1), 2, height.round());
        panel.title = map.name.into();
        panel.tiles(values, rows, &map.levels);
        panel
    }

    fn axis(&self, name: &str, side: usize) -> Axis {
        let low = self.first[side] as f64 - 0.5;
        Axis::linear(name, low, low + self.size[side] as f64).whole()
    }
}

fn coordinates(name: &str) -> Option<[i64; 2]> {
    let (x, y) = name.split_once('/')?;
    Some([x.parse::<i32>().ok()?.into(), y.parse::<i32>().ok()?.into()])
}

impl<'a> Map<'a> {
    fn new(name: &'a str, cells: &Column) -> Option<Self> {
        if let Column::Truths(truths) = cells {
            return Some(Self {
                name,
                values: truths.iter().map(|holds| f64::from(*holds)).collect(),
                levels: Levels::of_truths(),
            });
        }

        let values = cells.numbers()?.to_vec();
        let finite = values.iter().copied().filter(|value| value.is_finite());
        let levels = match finite.clone().next() {
            Some(_) => Levels::over(finite),
            None => Levels::of_infinities(),
        };
        Some(Self {
            name,
            values,
            levels,
        })
    }

    fn varies(&self) -> bool {
        let mut pairs = self.values.windows(2);
        pairs.any(|pair| pair[0].to_bits() != pair[1].to_bits())
    }
}
