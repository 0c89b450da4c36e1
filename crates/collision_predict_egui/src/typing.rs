//! The text in a number field while it is being typed.
//!
//! egui's own `DragValue` resets its text whenever the value changes, which would make it impossible to type into the fields of a
//! moving body.

use bevy_egui::egui::{
    Align, Event, Id, Key, Response, TextEdit, Ui, Vec2,
    text::{CCursor, CCursorRange},
};

/// Text that has not taken effect yet.
#[derive(Clone, Default)]
pub(crate) struct Draft {
    text: String,
    is_edited: bool,
    /// The egui pass that last showed the draft. If its field is hidden for a pass, the draft is dropped.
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

    /// Starts a draft when the field is clicked. In a slow frame the first keystrokes can arrive with the click, so any text that
    /// was typed after the click replaces `text`.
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

    /// Removes and returns the draft that the field `id` stored on the previous pass.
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
        // A double click selects the whole number. By itself, egui would select only one side of the decimal point.
        if response.double_clicked() {
            select(ui, id, 0, &self.text);
        }
        // The focus is given up on the press, and not on the release, so that the value is set before the clicked widget acts.
        if ui.input(|input| input.pointer.any_pressed()) && !response.contains_pointer() {
            response.surrender_focus();
        }
        // Reading the response again drops its `changed` flag. Only the text has changed so far, and not the value.
        ui.ctx().read_response(id).unwrap_or(response)
    }

    /// Stores the draft while its field has the focus. Once the focus is lost, returns the text, unless the user pressed Esc or
    /// never edited it.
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

/// Selects from the character at index `from` to the end of `text`.
fn select(ui: &Ui, id: Id, from: usize, text: &str) {
    let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
    let range = CCursorRange::two(CCursor::new(from), CCursor::new(text.chars().count()));
    state.cursor.set_char_range(Some(range));
    state.store(ui.ctx(), id);
}
