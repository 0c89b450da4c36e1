//! The path and the rules of a body that has a rare component, or is under one.

use bevy_ecs::prelude::*;

use super::carriers::{Carriers, Craft, Fault};
use super::dimension::Dimension;
use super::extras::{Extras, Rules};
use crate::geometry::Sealed;
use crate::motion::{Arm, Course, Path, Spin};
use crate::settings::CheckedSettings;

/// The course of the last craft, and the path of its origin.
pub(super) type SharedCourse<V> = Option<(Course<V>, Path<<V as Sealed>::Wide>)>;

pub(super) struct Carried<'a, V> {
    /// Up to its craft, if it has one.
    pub chain: &'a [Entity],
    pub givers: &'a [Entity],
    pub arms: &'a [Arm],
    pub craft: Option<Craft<V>>,
    pub origin: V,
    pub position: V,
}

impl<V: Dimension> Carried<'_, V> {
    pub fn extras(
        &self,
        carriers: &Carriers<V>,
        settings: &CheckedSettings,
        has_attractors: bool,
        shared: &mut SharedCourse<V>,
    ) -> Result<Extras<V>, Fault> {
        carriers.validate(self.chain)?;
        let mut rules = Rules::default();
        for &giver in self.chain[..1].iter().chain(self.givers) {
            (carriers.rare.get(giver).iter()).for_each(|rare| carriers.inherit(&mut rules, rare));
        }
        let Some(craft) = self.craft else {
            let still = Course::straight(self.chain[0], self.position, V::default());
            return Ok(Extras::on_path(still, None, rules));
        };
        let (course, drive) = match shared {
            Some(last) if last.0.craft == craft.entity => last,
            last => {
                let course = carriers.course(craft, self.origin, settings)?;
                let drive = course.path(0.0);
                last.insert((course, drive))
            }
        };
        let is_straight = course.is_straight(has_attractors);
        Ok(Extras::new(
            course.clone(),
            Spin::new(self.arms),
            rules,
            is_straight,
            |_| drive.clone(),
        ))
    }
}
