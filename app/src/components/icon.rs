use leptos::prelude::*;

#[derive(Clone, Copy)]
pub enum Shape {
    Agent,
    Alert,
    Chart,
    Cross,
    Dash,
    Download,
    Eye,
    File,
    Grid,
    Lens,
    List,
    Lock,
    Person,
    Settings,
    Shield,
    Tick,
    Tool,
}

/// Decoration: the words beside it carry the meaning.
#[component]
pub fn Icon(shape: Shape) -> impl IntoView {
    let outline = match shape {
        Shape::Agent => "M3 5.5h10v8H3zM8 5.5v-3M6 8.5v1.5M10 8.5v1.5M1 9.5h2M13 9.5h2",
        Shape::Alert => "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1",
        Shape::Chart => "M2 13.5h12M4 11V8M8 11V3M12 11V6",
        Shape::Cross => "M4 4l8 8M12 4l-8 8",
        Shape::Dash => "M4.5 8h7",
        Shape::Download => "M8 2.5v8M4.5 7.5L8 11l3.5-3.5M3 13.5h10",
        Shape::Eye => "M1.5 8c3-5.7 10-5.7 13 0-3 5.7-10 5.7-13 0zM8 6a2 2 0 100 4 2 2 0 000-4z",
        Shape::File => "M3.5 2h6l3 3v9h-9zM6 9.5l1.5 1.5 2.5-3",
        Shape::Grid => "M2.5 2.5h4v4h-4zM9.5 2.5h4v4h-4zM2.5 9.5h4v4h-4zM9.5 9.5h4v4h-4z",
        Shape::Lens => "M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9zM10.3 10.3l3.2 3.2",
        Shape::List => "M2.5 4h11M2.5 8h11M2.5 12h7",
        Shape::Lock => "M3.5 7h9v6.5h-9zM5.5 7V5a2.5 2.5 0 015 0v2",
        Shape::Person => "M8 2.5a2.7 2.7 0 100 5.4 2.7 2.7 0 000-5.4zM2.8 13.7c.5-4.7 9.9-4.7 10.4 0",
        Shape::Settings => "M2.5 5h11M2.5 11h11M6 3v4M10.5 9v4",
        Shape::Shield => "M8 1.8l5.2 2v4c0 3.2-2.2 5.3-5.2 6.4-3-1.1-5.2-3.2-5.2-6.4v-4zM5.8 8l1.6 1.6 2.8-3.2",
        Shape::Tick => "M3.5 8.5l3 3 6-7",
        Shape::Tool => "M2 3h12v10H2zM4.5 6l2 2-2 2M8.5 10.5h3",
    };
    view! {
        <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
            <path d=outline />
        </svg>
    }
}
