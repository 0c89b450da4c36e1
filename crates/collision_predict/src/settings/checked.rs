//! The settings as one tick uses them: validated, and with the length of the tick.

use bevy_derive::Deref;
use bevy_ecs::prelude::*;
use bevy_time::Time;
use collision_predict_core::{
    geometry::{Wrap, is_length},
    world::Settings,
};

use super::prediction_settings::{PredictionScope, PredictionSettings};
use crate::census::{Census, kinds};
use crate::components::large_worlds::PredictionOrigin;
use crate::components::{EngineContacts, NearMissMargin, ReportsImpacts};
use crate::warnings::Warnings;

/// The game's [`PredictionSettings`] in the core's form, with each bad value replaced by its default.
#[derive(Resource, Clone, Copy, Default, Deref)]
pub(crate) struct CheckedSettings(Settings);

impl CheckedSettings {
    /// Checks the game's `settings` without logging any warning. The result has a tick length of zero and tracks no steps.
    pub fn quietly(settings: Option<&PredictionSettings>) -> Self {
        Self::new(settings, |_| false)
    }

    /// Checks the game's `settings`. `should_warn` is given the name of each bad field, and decides whether to log a warning.
    fn new(
        settings: Option<&PredictionSettings>,
        mut should_warn: impl FnMut(&'static str) -> bool,
    ) -> Self {
        let default = PredictionSettings::default();
        let settings = settings.unwrap_or(&default);
        let wrap = Wrap::new(settings.wrap).unwrap_or_else(|| {
            if should_warn("wrap") {
                let [min, max] = settings.wrap;
                log::warn!("PredictionSettings::wrap is from {min} to {max}, but its first corner must be the lower. Nothing wraps.");
            }
            Wrap::default()
        });
        let mut checked = |name, field: fn(&PredictionSettings) -> f32, may_be_endless: bool| {
            let (value, default) = (field(settings), field(&default));
            if is_length(value) || (may_be_endless && value == f32::INFINITY) {
                return value;
            }
            if should_warn(name) {
                let finite = if may_be_endless { "" } else { "finite, and " };
                log::warn!(
                    "PredictionSettings::{name} is {value}, but must be {finite}zero or more. Using {default} seconds."
                );
            }
            default
        };
        let mut checked = Settings {
            horizon: checked("horizon", |of| of.horizon, true),
            integration_step: checked("integration_step", |of| of.integration_step, false),
            curve_horizon: checked("curve_horizon", |of| of.curve_horizon, true),
            touching: settings.touching,
            max_predictions: settings.max_predictions,
            plane: settings.plane,
            tick: 0.0,
            tracks_steps: false,
            max_contacts: settings.max_contacts,
            engine: None,
            is_moving: false,
            is_watching: settings.scope == PredictionScope::Watched,
            wrap,
            origin: Default::default(),
        };
        if wrap.is_on() {
            checked.curve_horizon = checked.on_curves(f32::INFINITY);
        }
        Self(checked)
    }
}

/// Updates [`CheckedSettings`] for this tick, and warns of bad settings and bad near-miss margins.
pub(super) fn check_settings(
    settings: Option<Res<PredictionSettings>>,
    (time, engine, origin): (
        Option<Res<Time>>,
        Option<Res<EngineContacts>>,
        Option<Res<PredictionOrigin>>,
    ),
    margins: Query<(Entity, &NearMissMargin)>,
    census: Census,
    mut checked: ResMut<CheckedSettings>,
    mut bad_settings: Local<Warnings<()>>,
    mut warnings: Local<Warnings>,
) {
    for (entity, &NearMissMargin(margin)) in margins.iter() {
        if margin < 0.0 || margin.is_nan() {
            warnings.report(
                entity,
                "margin",
                format_args!("has a NearMissMargin of {margin}, which counts as none"),
            );
        }
    }
    warnings.end_tick();

    *checked = CheckedSettings::new(settings.as_deref(), |name| bad_settings.is_new((), name));
    checked.0.origin = origin
        .map(|origin| origin.0)
        .filter(|origin| origin.is_finite())
        .unwrap_or_default();
    checked.0.tick = time.map_or(0.0, |time| time.delta_secs());
    checked.0.engine = engine
        .map(|engine| engine.0)
        .filter(|solver| solver.step > 0.0 && solver.step.is_finite());
    // A disabled craft still hands its margin down to its children.
    checked.0.tracks_steps = census.any(kinds![NearMissMargin, ReportsImpacts]);
}
