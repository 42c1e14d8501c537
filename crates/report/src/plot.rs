//! Small SVG figures that take their colours from the page's style sheet.

use maud::{Markup, html};

const WIDTH: f64 = 520.0;
const HEIGHT: f64 = 330.0;
const LEFT: f64 = 58.0;
const RIGHT: f64 = WIDTH - 24.0;
const TOP: f64 = 14.0;
const BOTTOM: f64 = HEIGHT - 46.0;
const COLOURS: usize = 8;

/// A scale with its labelled marks.
pub(crate) struct Axis {
    title: &'static str,
    range: [f64; 2],
    ticks: Vec<(f64, String)>,
}

impl Axis {
    /// The whole steps of 0.01 to 0.2 that hold these values.
    pub fn around(title: &'static str, values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) =
            values.into_iter().fold((1.0, 0.0), |(low, high), value| (value.min(low), value.max(high)));
        let step = [0.01, 0.02, 0.05, 0.1].into_iter().find(|step| high - low <= 6.0 * step).unwrap_or(0.2);
        let last = ((high / step - 1e-9).ceil() as i32).max(1);
        let first = ((low / step + 1e-9).floor() as i32).min(last - 1);
        let ticks =
            (first..=last).map(|tick| f64::from(tick) * step).map(|at| (at, format!("{at:.2}"))).collect();
        Self { title, range: [first, last].map(|tick| f64::from(tick) * step), ticks }
    }

    /// Names at 0, 1, 2…
    pub fn categories(title: &'static str, names: impl IntoIterator<Item = String>) -> Self {
        let ticks: Vec<_> = (0..).map(f64::from).zip(names).collect();
        Self { title, range: [-0.5, ticks.len() as f64 - 0.5], ticks }
    }

    fn place(&self, value: f64, from: f64, to: f64) -> f64 {
        let share = (value - self.range[0]) / (self.range[1] - self.range[0]);
        ((from + share * (to - from)) * 10.0).round() / 10.0
    }
}

/// Points joined by a line.
pub(crate) struct Series {
    pub name: String,
    pub points: Vec<(f64, f64)>,
    /// A dashed line to compare the others with.
    pub is_reference: bool,
}

/// Two axes to draw on.
pub(crate) struct Plot {
    pub id: &'static str,
    pub title: &'static str,
    pub x: Axis,
    pub y: Axis,
}

impl Plot {
    fn x(&self, value: f64) -> f64 {
        self.x.place(value, LEFT, RIGHT)
    }

    fn y(&self, value: f64) -> f64 {
        self.y.place(value, BOTTOM, TOP)
    }

    pub fn lines(&self, series: &[Series]) -> Markup {
        let class = |at: usize| {
            if series[at].is_reference { "reference".into() } else { format!("c{}", at % COLOURS) }
        };
        let point = |&(x, y): &(f64, f64)| format!("{},{} ", self.x(x), self.y(y));
        let marks = html! { @for (at, Series { name, points, is_reference }) in series.iter().enumerate() {
            g .(class(at)) {
                polyline points=(points.iter().map(point).collect::<String>()) {}
                @for &(x, y) in points.iter().filter(|_| !is_reference) {
                    circle cx=(self.x(x)) cy=(self.y(y)) r="3" { title { (format!("{name}: {y:.3}")) } }
                }
            }
        } };
        let legend = html! { @for (at, series) in series.iter().enumerate() {
            span .(class(at)) { i {} (series.name) } " "
        } };
        self.frame(marks, legend)
    }

    /// Tukey's box plot of each group, at 0, 1, 2…
    pub fn boxes(&self, groups: &[Vec<f64>]) -> Markup {
        let draw = |at: usize, mut values: Vec<f64>| {
            values.sort_by(f64::total_cmp);
            let [low, median, high] = [0.25, 0.5, 0.75].map(|share| quantile(&values, share));
            let fences = low - 1.5 * (high - low)..=high + 1.5 * (high - low);
            let (inside, outside): (Vec<_>, Vec<_>) = values.iter().partition(|value| fences.contains(value));
            let ends = [inside.first(), inside.last()].map(|end| self.y(*end.unwrap_or(&median)));
            let x = self.x(at as f64);
            let [low, middle, high] = [low, median, high].map(|value| self.y(value));
            html! { g .(format!("c{at}")) {
                title { (format!("median {median:.3} of {}", values.len())) }
                path d=(format!("M{x} {}V{low}M{x} {high}V{}M{} {middle}h100", ends[0], ends[1], x - 50.0)) {}
                rect x=(x - 50.0) y=(high) width="100" height=(low - high) {}
                @for value in outside { circle cx=(x) cy=(self.y(value)) r="2.5" {} }
            } }
        };
        let groups = groups.iter().enumerate().filter(|(_, values)| !values.is_empty());
        self.frame(html! { @for (at, values) in groups { (draw(at, values.clone())) } }, html! {})
    }

    fn frame(&self, marks: Markup, legend: Markup) -> Markup {
        html! { figure #(self.id) {
            figcaption { (self.title) }
            svg viewBox=(format!("0 0 {WIDTH} {HEIGHT}")) role="img" aria-label=(self.title) {
                @for (value, label) in &self.y.ticks {
                    line .grid x1=(LEFT) x2=(RIGHT) y1=(self.y(*value)) y2=(self.y(*value)) {}
                    text x=(LEFT - 6.0) y=(self.y(*value) + 4.0) text-anchor="end" { (label) }
                }
                @for (value, label) in &self.x.ticks {
                    text x=(self.x(*value)) y=(BOTTOM + 18.0) text-anchor="middle" { (label) }
                }
                text x=((LEFT + RIGHT) / 2.0) y=(HEIGHT - 6.0) text-anchor="middle" { (self.x.title) }
                text x=(-(TOP + BOTTOM) / 2.0) y="12" transform="rotate(-90)" text-anchor="middle" { (self.y.title) }
                (marks)
            }
            p .legend { (legend) }
        } }
    }
}

/// By linear interpolation, as numpy's default.
fn quantile(sorted: &[f64], share: f64) -> f64 {
    let at = share * (sorted.len() - 1) as f64;
    let below = sorted[at.floor() as usize];
    let above = sorted[at.ceil() as usize];
    below + at.fract() * (above - below)
}

/// A square of values from -1 to 1, each with a remark that shows under the pointer.
pub(crate) fn heat_map(
    id: &str,
    title: &str,
    names: &[&str],
    value: impl Fn(usize, usize) -> Option<(f64, String)>,
) -> Markup {
    let left = 80.0;
    let width = (WIDTH - 80.0) / names.len() as f64;
    let height = (HEIGHT - 24.0) / names.len() as f64;
    html! { figure #(id) {
        figcaption { (title) }
        svg viewBox=(format!("0 0 {WIDTH} {HEIGHT}")) role="img" aria-label=(title) {
            @for (row, name) in names.iter().enumerate() {
                @let y = row as f64 * height;
                text x=(left - 6.0) y=(y + height / 2.0 + 4.0) text-anchor="end" { (name) }
                text x=(left + (row as f64 + 0.5) * width) y=(HEIGHT - 6.0) text-anchor="middle" { (name) }
                @for (column, (value, remark)) in (0..names.len()).filter_map(|column| Some((column, value(row, column)?))) {
                    @let x = left + column as f64 * width;
                    g .cell .(if value < 0.0 { "c1" } else { "c0" }) {
                        title { (remark) }
                        rect x=(x) y=(y) width=(width - 2.0) height=(height - 2.0) fill-opacity=(0.04 + value.abs() * 0.6) {}
                        text x=(x + width / 2.0) y=(y + height / 2.0 + 4.0) text-anchor="middle" { (format!("{value:.2}")) }
                    }
                }
            }
        }
    } }
}
