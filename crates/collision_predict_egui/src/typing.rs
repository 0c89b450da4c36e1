//! The text in a number field while it is being typed.
//!
//! egui's own `DragValue` starts its text afresh whenever the value changes, so nothing could be
//! typed over a body in flight.

use bevy_egui::egui::{
    Align, Event, Id, Key, Response, TextEdit, Ui, Vec2,
    text::{CCursor, CCursorRange},
};

/// Text that has not taken effect yet.
#[derive(Clone, Default)]
pub(crate) struct Draft {
    text: String,
    is_edited: bool,
    /// The pass that last showed it. A field that went out of sight has lost its draft.
    pass: u64,
}

impl Draft {
    /// Starts from `text`, all of it selected, so that typing replaces it.
    pub fn new(ui: &Ui, id: Id, text: String) -> Self {
        select(ui, id, 0, &text);
        Self {
            text,
            ..Self::default()
        }
    }

    /// Starts on a click. A slow frame can hold the first keys as well, and they are not lost.
    pub fn after_click(ui: &Ui, id: Id, text: String) -> Self {
        let typed: String = ui.input(|input| {
            let mut parts = input
                .events
                .rsplit(|event| matches!(event, Event::PointerButton { .. }));
            let since = parts.next().unwrap_or_default().iter();
            since
                .filter_map(|event| match event {
                    Event::Text(text) => Some(text.as_str()),
                    _ => None,
                })
                .collect()
        });
        if typed.is_empty() {
            return Self::new(ui, id, text);
        }
        select(ui, id, typed.chars().count(), &typed);
        if ui.input(|input| input.key_pressed(Key::Enter)) {
            ui.memory_mut(|memory| memory.surrender_focus(id));
        }
        Self {
            text: typed,
            is_edited: true,
            pass: 0,
        }
    }

    /// The draft that the field was left with on the last pass.
    pub fn take(ui: &Ui, id: Id) -> Option<Self> {
        ui.data_mut(|data| data.remove_temp::<Self>(id))
            .filter(|draft| draft.pass + 1 >= ui.ctx().cumulative_pass_nr())
    }

    /// Shows the text for editing, in a box of this size.
    pub fn show(&mut self, ui: &mut Ui, id: Id, size: Vec2) -> Response {
        let padding = ui.spacing().button_padding;
        let field = TextEdit::singleline(&mut self.text)
            .id(id)
            .font(ui.style().drag_value_text_style.clone())
            .margin(padding)
            .vertical_align(Align::Center)
            .min_size(size)
            .desired_width(size.x);
        let response = ui.add(field);
        self.is_edited |= response.changed();
        // egui would select one side of the decimal point.
        if response.double_clicked() {
            select(ui, id, 0, &self.text);
        }
        // On the press and not the click, so that the value is in place before whatever is pressed acts.
        if ui.input(|input| input.pointer.any_pressed()) && !response.contains_pointer() {
            response.surrender_focus();
        }
        // Read afresh it is not `changed`, as the value is not yet.
        ui.ctx().read_response(id).unwrap_or(response)
    }

    /// Keeps the draft while its field has the focus. Then returns it, unless Esc or no key was pressed.
    pub fn finish(self, ui: &Ui, id: Id) -> Option<String> {
        if ui.memory(|memory| memory.has_focus(id)) {
            let pass = ui.ctx().cumulative_pass_nr();
            ui.data_mut(|data| data.insert_temp(id, Self { pass, ..self }));
            return None;
        }
        let is_cancelled = ui.input(|input| input.key_pressed(Key::Escape));
        (self.is_edited && !is_cancelled).then_some(self.text)
    }
}

/// Selects from this character to the end of `text`.
fn select(ui: &Ui, id: Id, from: usize, text: &str) {
    let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
    let range = CCursorRange::two(CCursor::new(from), CCursor::new(text.chars().count()));
    state.cursor.set_char_range(Some(range));
    state.store(ui.ctx(), id);
}
