//! A number field that can be dragged or typed in, and that explains why it refuses invalid text.

use core::{fmt::Debug, ops::RangeInclusive, str::FromStr};

use bevy_egui::egui::{self, Response, Ui, emath::Numeric};

use crate::{
    numbers::{format_count, format_number, parse_number, plain},
    typing::Draft,
};

const WIDTH: f32 = 72.0;
/// How long an error message stays beside its field.
const COMPLAINT_SECONDS: f64 = 4.0;
/// How long after an edit the field watches for the game undoing it. This covers several fixed ticks.
const UNDOING_SECONDS: f64 = 0.1;

/// A field for a finite number, whole or not. Drag it, or click it and type.
///
/// Typed text replaces the whole value, and takes effect on Enter, Tab or a click elsewhere. Esc
/// drops it. A comma is a decimal mark. Text that is not a number, or is out of range, leaves the
/// value as it was, and a message beside the field says why.
///
/// ```
/// # use collision_predict_egui::{NumberField, bevy_egui::egui};
/// fn engine_panel(ui: &mut egui::Ui, thrust: &mut f32) {
///     ui.add(NumberField::new("Thrust", thrust).with_range(20.0..=600.0).with_slider());
/// }
/// ```
#[derive(Debug)]
#[must_use = "add it to a `Ui`"]
pub struct NumberField<'a, T> {
    name: &'a str,
    value: &'a mut T,
    range: RangeInclusive<T>,
    speed: Option<f64>,
    unit: &'a str,
    slider: Option<Scale>,
    /// Whether the value is in a world, where the game may overwrite it.
    is_live: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Scale {
    Linear,
    Logarithmic,
}

impl<'a, T: Numeric + FromStr + Debug> NumberField<'a, T> {
    /// `name` is what screen readers and error messages call the field.
    pub fn new(name: &'a str, value: &'a mut T) -> Self {
        Self {
            name,
            value,
            range: T::MIN..=T::MAX,
            speed: None,
            unit: "",
            slider: None,
            is_live: false,
        }
    }

    /// A field for a value in the world. If the game undoes an edit, a message says so.
    pub(crate) fn live(name: &'a str, value: &'a mut T) -> Self {
        Self {
            is_live: true,
            ..Self::new(name, value)
        }
    }

    /// Refuses new values outside `range`. If the value is already outside the range, it is left for the user to correct.
    pub fn with_range(self, range: RangeInclusive<T>) -> Self {
        Self { range, ..self }
    }

    /// Refuses values below zero.
    pub fn non_negative(self) -> Self {
        self.with_range(T::from_f64(0.0)..=T::MAX)
    }

    /// Sets how much the value changes for each point dragged.
    pub fn with_speed(self, speed: f64) -> Self {
        let speed = Some(speed);
        Self { speed, ..self }
    }

    /// Shows `unit` after the number, as in `" s"`. The user may type the unit or leave it out.
    pub fn with_unit(self, unit: &'a str) -> Self {
        Self { unit, ..self }
    }

    /// Adds a slider in front of the field. The slider spans the [range](Self::with_range).
    pub fn with_slider(self) -> Self {
        let slider = Some(Scale::Linear);
        Self { slider, ..self }
    }

    /// As [`with_slider`](Self::with_slider), for a range that spans powers of ten.
    pub fn with_logarithmic_slider(self) -> Self {
        let slider = Some(Scale::Logarithmic);
        Self { slider, ..self }
    }

    /// The value that `text` stands for, or what is wrong with it.
    fn parse(&self, text: &str) -> Result<T, String> {
        let text = plain(text);
        let text = text.strip_suffix(self.unit.trim()).unwrap_or(&text);
        let rounded = parse_number(text)?;
        let exact = text.parse::<f64>().unwrap_or(rounded.into());
        // "100,000" is a hundred to some people, and a hundred thousand to others.
        if T::INTEGRAL && (text.contains('.') || exact.fract() != 0.0) {
            return Err("must be a whole number, with no comma or point".to_owned());
        }
        // Parsing straight to `T` rounds only once, so going through `f64` is only the fallback.
        let value = text.parse().unwrap_or(T::from_f64(exact));
        let (min, max) = (*self.range.start(), *self.range.end());
        let fits_type = (T::MIN.to_f64()..=T::MAX.to_f64()).contains(&exact) || !T::INTEGRAL;
        if fits_type && self.range.contains(&value) {
            Ok(value)
        } else if max == T::MAX && min.to_f64() == 0.0 && exact < 0.0 {
            Err("must not be negative".to_owned())
        } else {
            Err(format!("must be from {} to {}", brief(min), brief(max)))
        }
    }

    /// Shows a text box while the field has the focus, and a draggable button otherwise. Applies the text when typing ends.
    fn show_number(&mut self, ui: &mut Ui) -> Response {
        // The text box and the button take the same id in turn, and so share the focus.
        let (id, before) = (ui.next_auto_id(), self.value.to_f64());
        let has_focus = ui.is_enabled()
            && ui.memory_mut(|memory| {
                memory.interested_in_focus(id, ui.layer_id());
                memory.has_focus(id)
            });
        let mut draft = Draft::take(ui, id);
        let response = if has_focus {
            let size = egui::vec2(WIDTH, ui.spacing().interact_size.y);
            draft
                .get_or_insert_with(|| Draft::new(ui, id, whole(*self.value)))
                .show(ui, id, size)
        } else {
            self.show_button(ui)
        };
        if !has_focus && response.clicked() {
            draft = Some(Draft::after_click(ui, id, whole(*self.value)));
        }
        ui.ctx()
            .accesskit_node_builder(id, |node| node.set_label(self.name));

        let mut problem = None;
        if let Some(text) = draft.and_then(|draft| draft.finish(ui, id)) {
            match self.parse(&text) {
                Ok(value) => *self.value = value,
                Err(cause) => problem = Some(format!("{} {cause}", self.name)),
            }
        }
        if self.is_live && was_undone(ui, &response, [before, self.value.to_f64()]) {
            problem = Some(format!(
                "The game sets {} itself, and has changed it back",
                self.name
            ));
        }
        complain(ui, &response, problem);
        response
    }

    fn show_button(&mut self, ui: &mut Ui) -> Response {
        let (min, max) = (self.range.start().to_f64(), self.range.end().to_f64());
        // With a slider, a drag of some hundreds of points covers the range.
        let usual_speed = self.slider.map_or(1.0, |_| (max - min) / 400.0);
        let button = egui::DragValue::new(&mut *self.value)
            .speed(self.speed.unwrap_or(usual_speed))
            .range(self.range.clone())
            .clamp_existing_to_range(false)
            .suffix(self.unit)
            .custom_formatter(|value, _| brief(T::from_f64(value)));
        let usual_width = core::mem::replace(&mut ui.spacing_mut().interact_size.x, WIDTH);
        let response = ui.add(button);
        ui.spacing_mut().interact_size.x = usual_width;
        response
    }
}

impl<T: Numeric + FromStr + Debug> egui::Widget for NumberField<'_, T> {
    /// The response is marked as `changed` only when the value changes, and not while text is being typed.
    fn ui(mut self, ui: &mut Ui) -> Response {
        let before = self.value.to_f64().to_bits();
        let mut response = match self.slider {
            None => self.show_number(ui),
            Some(scale) => {
                ui.horizontal(|ui| {
                    let slider = egui::Slider::new(&mut *self.value, self.range.clone())
                        .logarithmic(scale == Scale::Logarithmic)
                        .clamping(egui::SliderClamping::Edits)
                        .show_value(false);
                    let slider = ui.add(slider);
                    self.show_number(ui) | slider
                })
                .inner
            }
        };
        if self.value.to_f64().to_bits() != before {
            response.mark_changed();
        }
        response
    }
}

/// Formats a value with all its digits, so that editing one digit does not round the others.
fn whole<T: Debug>(value: T) -> String {
    format!("{value:?}").trim_end_matches(".0").to_owned()
}

/// Formats a value with only as many digits as fit in the field.
fn brief<T: Numeric>(value: T) -> String {
    match value.to_f64() {
        count @ 0.0..1e9 if T::INTEGRAL => format_count(count as u64),
        small @ -100.0..100.0 => format_number(small, 0..=3),
        // A field has room for about eight characters.
        long if (1e7..1e9).contains(&long.abs()) => format!(
            "{}e{}",
            format_number(long / 10_f64.powi(long.abs().log10() as i32), 0..=3),
            long.abs().log10() as i32
        ),
        long if (1e5..1e7).contains(&long.abs()) => format_number(long, 0..=0),
        large => format_number(large, 0..=2),
    }
}

/// Whether the game has undone the latest edit, which means that the value has gone nine tenths of the way back. `values` holds
/// the value before and after the field was shown in this pass.
fn was_undone(ui: &Ui, field: &Response, values @ [now, edited]: [f64; 2]) -> bool {
    let (id, time) = (field.id.with("edit"), ui.input(|input| input.time));
    if now.to_bits() != edited.to_bits() {
        ui.data_mut(|data| data.insert_temp(id, (values, time + UNDOING_SECONDS)));
        return false;
    }
    let Some(([old, new], until)) = ui.data(|data| data.get_temp::<([f64; 2], f64)>(id)) else {
        return false;
    };
    let is_undone = (now - old).abs() < 0.1 * (new - old).abs();
    if is_undone || time > until {
        ui.data_mut(|data| data.remove::<([f64; 2], f64)>(id));
    }
    is_undone
}

/// Shows the latest `problem` under the field for a few seconds, or until the user edits the field again.
fn complain(ui: &Ui, field: &Response, problem: Option<String>) {
    let id = field.id.with("complaint");
    let now = ui.input(|input| input.time);
    if let Some(problem) = problem {
        ui.data_mut(|data| data.insert_temp(id, (problem, now + COMPLAINT_SECONDS)));
    } else if field.has_focus() || field.dragged() {
        ui.data_mut(|data| data.remove::<(String, f64)>(id));
    }
    let complaint = ui.data(|data| data.get_temp::<(String, f64)>(id));
    if let Some((problem, _)) = complaint.filter(|(_, until)| now < *until) {
        egui::Area::new(id)
            .order(egui::Order::Tooltip)
            .interactable(false)
            .fixed_pos(field.rect.left_bottom() + egui::vec2(0.0, 2.0))
            .show(ui.ctx(), |ui| {
                egui::Frame::popup(ui.style()).show(ui, |ui| {
                    let text = egui::RichText::new(problem).color(ui.visuals().error_fg_color);
                    ui.add(egui::Label::new(text).extend());
                });
            });
    }
}
