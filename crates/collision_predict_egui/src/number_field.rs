//! A number to drag or type, which says what is wrong with text that it cannot take.

use std::cell::Cell;

use bevy_egui::egui;

use crate::numbers;

const WIDTH: f32 = 68.0;
const COMPLAINT_SECONDS: f64 = 4.0;

/// A field for a finite `f32`. It takes "1,5" as well as "1.5".
pub struct NumberField<'a> {
    name: &'a str,
    value: &'a mut f32,
    min: f32,
    speed: f64,
}

impl<'a> NumberField<'a> {
    /// `name` is what screen readers and error messages call the field.
    pub fn new(name: &'a str, value: &'a mut f32) -> Self {
        Self {
            name,
            value,
            min: f32::MIN,
            speed: 1.0,
        }
    }

    /// Refuses values below zero.
    pub fn non_negative(self) -> Self {
        Self { min: 0.0, ..self }
    }

    /// Sets how much the value changes for each point dragged.
    pub fn with_speed(self, speed: f64) -> Self {
        Self { speed, ..self }
    }
}

impl egui::Widget for NumberField<'_> {
    fn ui(self, ui: &mut egui::Ui) -> egui::Response {
        let id = ui.next_auto_id();
        let context = ui.ctx().clone();
        let before = *self.value;
        let problem = Cell::new(None);
        let field = egui::DragValue::new(&mut *self.value)
            .speed(self.speed)
            .range(self.min..=f32::MAX)
            // An invalid value is shown as it is: only the user may mend it.
            .clamp_existing_to_range(false)
            .custom_formatter(|value, _| {
                // Editing starts from every digit, or a click in and out would round the value.
                if context.memory(|memory| memory.has_focus(id)) {
                    format!("{:?}", value as f32)
                        .trim_end_matches(".0")
                        .to_owned()
                } else {
                    numbers::short(value as f32)
                }
            })
            .custom_parser(|text| {
                let parsed = match numbers::parse_number(text) {
                    Ok(value) if value < self.min => Err("must not be negative"),
                    other => other,
                };
                problem.set(parsed.err());
                parsed.ok().map(f64::from)
            });

        let usual_width = std::mem::replace(&mut ui.spacing_mut().interact_size.x, WIDTH);
        let response = ui.add(field);
        ui.spacing_mut().interact_size.x = usual_width;
        context.accesskit_node_builder(response.id, |node| node.set_label(self.name));

        // Each keystroke takes effect, so refusing "12x" must also take back the 12.
        let original = id.with("original");
        if response.gained_focus() {
            ui.data_mut(|data| data.insert_temp(original, before));
        } else if !response.has_focus() && problem.get().is_some() {
            *self.value = ui.data(|data| data.get_temp(original)).unwrap_or(before);
        }
        complain(ui, &response, self.name, problem.get());
        response
    }
}

/// Shows for a few seconds why the finished text was refused. Half-typed text is no error.
fn complain(ui: &egui::Ui, field: &egui::Response, name: &str, problem: Option<&'static str>) {
    let id = field.id.with("complaint");
    let now = ui.input(|input| input.time);
    if field.has_focus() {
        ui.data_mut(|data| data.remove::<(&'static str, f64)>(id));
    } else if let Some(problem) = problem {
        ui.data_mut(|data| data.insert_temp(id, (problem, now + COMPLAINT_SECONDS)));
    }
    let complaint = ui.data(|data| data.get_temp::<(&'static str, f64)>(id));
    if let Some((problem, _)) = complaint.filter(|(_, until)| now < *until) {
        egui::Area::new(id)
            .order(egui::Order::Tooltip)
            .interactable(false)
            .fixed_pos(field.rect.left_bottom() + egui::vec2(0.0, 2.0))
            .show(ui.ctx(), |ui| {
                egui::Frame::popup(ui.style()).show(ui, |ui| {
                    let text = egui::RichText::new(format!("{name} {problem}"));
                    ui.add(egui::Label::new(text.color(ui.visuals().error_fg_color)).extend());
                });
            });
    }
}
