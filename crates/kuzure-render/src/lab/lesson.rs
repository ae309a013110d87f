//! The page that shows three stacks side by side.

/// The data of the lesson page.
pub struct Lesson<'a> {
    /// The overlap that the position correction leaves, in metres.
    pub slop: f32,
    /// The fraction of the remaining overlap that a step removes.
    pub percent: f32,
    /// The solver's sweeps in a step.
    pub iterations: u32,
    /// A sentence on the deliberate mistake, or nothing.
    pub mistake: &'a str,
    /// The deepest overlap of three boxes with 1, 4 and 10 sweeps, in metres.
    pub sweeps: [f32; 3],
    /// The colour of each box, from the lowest.
    pub colors: &'a [[u8; 3]],
    /// The heights of the boxes at each step, in metres: without the correction, with it, and
    /// under the default solver.
    pub stacks: [Vec<&'a [f32]>; 3],
}

impl Lesson<'_> {
    /// The page as self-contained HTML.
    pub fn to_html(&self) -> String {
        let Self { slop, percent, iterations, mistake, sweeps, colors, stacks } = self;
        let millimetres =
            |heights: &&[f32]| Vec::from_iter(heights.iter().map(|y| (1e3 * y).round() as i32));
        let stacks = stacks.each_ref().map(|steps| Vec::from_iter(steps.iter().map(millimetres)));
        let data = format!(
            "{{ slop: {slop}, percent: {percent}, iterations: {iterations}, mistake: {mistake:?}, \
             sweeps: {sweeps:?}, colors: {colors:?}, stacks: {stacks:?} }}"
        );
        include_str!("lesson.html").replace("{{data}}", &data)
    }
}
