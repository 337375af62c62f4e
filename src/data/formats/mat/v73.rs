//! Version 7.3: HDF5, with each variable's class in an attribute.
//!
//! A struct is a group. A cell array is a dataset of references, and so is each field of an array of
//! structs. Dimensions are reversed, so the last varies fastest, as in an `Array`.

use hdf5_pure::{Dataset, Datatype, Group, Object};

use super::variables::{self, MAX_DEPTH, MAX_MEMBERS, Place, Variables};
use crate::base::context::Context;
use crate::data::error::Result;
use crate::data::files::DataFile;
use crate::data::formats::arrays::{Content, Convention, Listing};
use crate::data::formats::hdf5::{Attributes, Container, Datasets};

const CLASS: &str = "MATLAB_class";

pub fn list(context: &Context, file: DataFile) -> Result<Listing> {
    let container = Container::open(context, file)?;
    let mut walk = Walk {
        container: &container,
        datasets: Datasets::new(&container),
        variables: Variables::default(),
    };

    let _visit = container.parts.visit()?;
    for (name, object) in container.members(&container.root())? {
        // `#refs#` and `#subsystem#` hold the insides of cells and objects.
        if !name.starts_with('#') {
            walk.add(&object, &Place::variable(name))?;
        }
    }

    let arrays = walk.variables.into_arrays();
    Ok(container.listing(arrays, walk.datasets, Convention::Matlab))
}

struct Walk<'a> {
    container: &'a Container,
    datasets: Datasets,
    variables: Variables,
}

impl Walk<'_> {
    fn add(&mut self, object: &Object, place: &Place) -> Result<()> {
        self.container.count_object(place.depth, MAX_DEPTH)?;
        let added = match object {
            Object::Group(group) => self.add_group(group, place),
            Object::Dataset(dataset) => self.add_dataset(dataset, place),
            _ => Ok(()),
        };
        self.container.unless_cut_off(added).map(drop)
    }

    fn refuse(&mut self, place: &Place, content: Content) -> Result<()> {
        let arrays = &mut self.variables.arrays;
        self.datasets.refuse(arrays, place.array(), content)
    }

    fn add_group(&mut self, group: &Group, place: &Place) -> Result<()> {
        let attributes = Attributes::new(self.container.check(group.attrs())?);
        match attributes.text(&[CLASS]) {
            _ if attributes.has("MATLAB_sparse") => return self.refuse(place, variables::sparse()),
            Some("struct") | None => {}
            Some(class) => return self.refuse(place, variables::object(class)),
        }

        for (name, object) in self.container.members(group)? {
            match &object {
                Object::Dataset(dataset) if self.is_field_of_many(dataset)? => {
                    let Some(values) = self.follow(dataset)? else {
                        return self.refuse(place, variables::too_many_members());
                    };
                    for (index, value) in values.iter().enumerate() {
                        self.add(value, &place.field(index, values.len(), name.clone()))?;
                    }
                }
                _ => self.add(&object, &place.field(0, 1, name))?,
            }
        }
        Ok(())
    }

    fn is_field_of_many(&self, dataset: &Dataset) -> Result<bool> {
        let datatype = self.container.check(dataset.datatype())?;
        let attributes = self.container.check(dataset.attrs())?;
        Ok(matches!(datatype, Datatype::Reference { .. }) && !attributes.contains_key(CLASS))
    }

    /// What a dataset of references refers to, or `None` if they are too many.
    fn follow(&self, dataset: &Dataset) -> Result<Option<Vec<Object>>> {
        if !self.container.is_small(dataset, MAX_MEMBERS)? {
            return Ok(None);
        }
        self.container.check(dataset.dereference()).map(Some)
    }

    fn add_dataset(&mut self, dataset: &Dataset, place: &Place) -> Result<()> {
        let attributes = Attributes::new(self.container.check(dataset.attrs())?);
        let class = attributes.text(&[CLASS]).unwrap_or_default();
        // An empty array holds its dimensions in place of values.
        if attributes.number(&["MATLAB_empty"]) == Some(1.0) {
            return Ok(());
        }
        if attributes.has("MATLAB_object_decode") {
            return self.refuse(place, variables::object(class));
        }

        let mut array = place.array();
        match class {
            "cell" => return self.add_cells(dataset, place),
            "char" => return self.add_text(dataset, place),
            "logical" => array.content = Content::Truths,
            _ => {}
        }
        if let Datatype::Compound { .. } = self.container.check(dataset.datatype())? {
            return self.refuse(place, Content::complex());
        }
        let arrays = &mut self.variables.arrays;
        self.datasets.add(arrays, array, dataset, &attributes)
    }

    fn add_cells(&mut self, dataset: &Dataset, place: &Place) -> Result<()> {
        let Some(cells) = self.follow(dataset)? else {
            return self.refuse(place, variables::too_many_members());
        };
        let mut cells = cells.iter().enumerate();
        cells.try_for_each(|(index, cell)| self.add(cell, &place.cell(index)))
    }

    fn add_text(&mut self, dataset: &Dataset, place: &Place) -> Result<()> {
        const MAX_CHARACTERS: usize = 256;

        if self.container.is_small(dataset, MAX_CHARACTERS)? {
            let units = self.container.check(dataset.read_u16())?;
            let text = String::from_utf16_lossy(&units);
            self.variables.add_text(place, text);
        }
        Ok(())
    }
}
