//! Props: posts, level struts, and single blocks in a corner.

use kuzure_core::progress::Cancelled;
use kuzure_sparse::Vec6;
use kuzure_voxel::{Cell, chebyshev_distance, face_neighbours, shifted};

use super::draft::Draft;
use super::survey::{Survey, Surveyor};
use crate::frame::{Frame, Node, Section, SectionMaterial};
use crate::spring::displacement_at;
use crate::tuning;

/// A straight run of blocks from a face of the building.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Prop {
    /// The block that it starts from.
    from: Cell,
    axis: usize,
    sign: i32,
    length: i32,
    /// The block or the ground that its last block meets.
    to: Cell,
}

impl Prop {
    fn cells(self) -> impl Iterator<Item = Cell> {
        (1..=self.length).map(move |by| shifted(self.from, self.axis, self.sign * by))
    }

    fn distance(self, cell: Cell) -> u32 {
        chebyshev_distance(self.from, cell).min(chebyshev_distance(self.to, cell))
    }

    /// Whether the failure of one says that the other would fail too.
    fn resembles(self, other: Self) -> bool {
        let is_alike = (self.length == 1) == (other.length == 1) && self.axis == other.axis;
        is_alike && other.distance(self.from) <= 1 && other.distance(self.to) <= 1
    }
}

/// The state of the search for props.
#[derive(Default)]
pub(super) struct PropSearch {
    /// The props that are expected to help, best first, until the draft changes.
    ranking: Option<Vec<Prop>>,
    rejected: Vec<Prop>,
    /// The rounds in a row that kept no prop.
    pub failures: usize,
}

impl PropSearch {
    /// Notes that the draft has changed.
    pub fn forget_ranking(&mut self) {
        self.ranking = None;
    }

    /// Tries the best props, and keeps those that save more changes than they take. As the last
    /// resort, a prop only needs to help.
    pub fn try_round(
        &mut self,
        draft: &mut Draft,
        survey: Survey,
        is_last_resort: bool,
        surveyor: &mut Surveyor,
    ) -> Result<Survey, Cancelled> {
        if self.ranking.is_none() {
            self.ranking = Some(rank(draft, &survey, surveyor)?);
        }
        let price = |prop: &Prop| {
            f64::from(prop.length) * if is_last_resort { tuning::LAST_RESORT_PRICE } else { 1.0 }
        };
        let cost = survey.cost();
        let chosen = self.choose(draft, &survey, |prop| price(prop) < cost);
        if chosen.is_empty() {
            self.failures = tuning::PROP_PATIENCE[usize::from(is_last_resort)];
            return Ok(survey);
        }
        let before = draft.changes().clone();
        let ids: Vec<_> =
            chosen.iter().map(|it| draft.add_prop(&Vec::from_iter(it.cells()))).collect();
        let mut trial = surveyor.survey(draft)?;

        // Each weak block counts for the prop that is nearest to it.
        let mut savings: Vec<_> = chosen.iter().map(|prop| -price(prop)).collect();
        for (sign, survey) in [(1.0, &survey), (-1.0, trial.as_ref().unwrap_or(&survey))] {
            for weak in &survey.weak {
                let nearest = (0..chosen.len()).min_by_key(|&at| chosen[at].distance(weak.cell));
                savings[nearest.unwrap_or(0)] += sign * weak.cost;
            }
        }
        let mut kept = Vec::new();
        for ((&prop, id), saving) in chosen.iter().zip(ids).zip(savings) {
            if saving > 0.0 {
                kept.push(prop);
            } else {
                draft.remove_prop(id);
                self.rejected.push(prop);
            }
        }
        if kept.len() < chosen.len() {
            trial = if kept.is_empty() { None } else { surveyor.survey(draft)? };
        }
        match trial.filter(|trial| trial.cost() + kept.iter().map(price).sum::<f64>() < cost) {
            Some(trial) => {
                *self = Self::default();
                Ok(trial)
            }
            None => {
                draft.restore(before);
                self.rejected.append(&mut kept);
                self.failures += 1;
                Ok(survey)
            }
        }
    }

    /// The best props that lie apart from each other.
    fn choose(
        &self,
        draft: &Draft,
        survey: &Survey,
        is_worthwhile: impl Fn(&Prop) -> bool,
    ) -> Vec<Prop> {
        let count = (survey.weak.len() / tuning::WEAK_BLOCKS_PER_PROP) >> self.failures;
        let mut chosen = Vec::<Prop>::new();
        for &prop in self.ranking.iter().flatten().filter(|prop| is_worthwhile(prop)) {
            let is_apart =
                |other: &Prop| prop.cells().all(|it| other.distance(it) > tuning::PROP_SEPARATION);
            if !self.rejected.iter().any(|other| other.resembles(prop))
                && chosen.iter().all(is_apart)
                && prop.cells().all(|cell| draft.may_fill(cell))
            {
                chosen.push(prop);
            }
            if chosen.len() >= count.clamp(1, tuning::MAX_PROPS_PER_ROUND) {
                break;
            }
        }
        chosen
    }
}

/// The props that are expected to relieve the overloads, best first, from one adjoint solve.
fn rank(draft: &Draft, survey: &Survey, surveyor: &mut Surveyor) -> Result<Vec<Prop>, Cancelled> {
    let (model, frame) = (draft.model(), &survey.frame);
    let overloads = frame.stresses().filter(|it| it.1.utilisation() > tuning::RELIEF_ONSET);
    let mut adjoint = frame.adjoint(overloads.map(|(bond, stress)| {
        let gradient = frame.section(bond).utilisation_gradient(Vec6(frame.force(bond)));
        (bond, gradient * (1.0 - tuning::RELIEF_ONSET / stress.utilisation()))
    }));
    surveyor.solves += 1;
    let block = draft.prop_block(survey.weak[0].cell);
    let (Some(block), true) = (block, surveyor.solve(&mut adjoint)?) else { return Ok(Vec::new()) };
    let material = SectionMaterial::new(model.material(block), 1.0);
    let section = Section::new(&material, &material, [1, 0, 0], model.voxel_size);
    let energies = [frame.energy(), adjoint.energy()];

    let relief = |prop: Prop| {
        let springs = springs_of(prop, &section);
        let [actual, dual] = [frame, &adjoint].map(|frame| stretch(prop, frame));
        let work = |a: Vec6, b: Vec6| a.mul_elements(springs).dot(b);
        // The first-order relief is far too high for a prop that is stiffer than what it holds.
        let saturation = work(actual, actual) / energies[0] + work(dual, dual) / energies[1];
        work(actual, dual) / (1.0 + saturation).sqrt() / f64::from(prop.length).sqrt()
    };
    let props = frame.nodes().flat_map(|node| props_from(draft, frame, node));
    let mut ranked: Vec<_> =
        props.map(|prop| (relief(prop), prop)).filter(|it| it.0 > 0.0).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let least = ranked.first().map_or(0.0, |best| tuning::MIN_RELIEF_FRACTION * best.0);
    Ok(ranked.into_iter().take_while(|it| it.0 >= least).map(|it| it.1).collect())
}

/// The props that could start from a block.
fn props_from(draft: &Draft, frame: &Frame, node: Node) -> Vec<Prop> {
    let (from, mut props) = (frame.cell(node), Vec::new());
    let bears = |cell: Cell| {
        cell[1] < draft.model().ground_level
            || frame.node_at(cell).is_some_and(|it| !frame.is_floating(it))
    };
    if frame.is_floating(node) {
        return props;
    }
    for (axis, sign) in [(1, -1), (0, -1), (0, 1), (2, -1), (2, 1)] {
        let at = |by: i32| shifted(from, axis, sign * by);
        let max = tuning::MAX_PROP_LENGTHS[usize::from(axis != 1)];
        let length = (1..=max).take_while(|&by| draft.is_vacant(at(by))).count() as i32;
        if length == 0 {
            continue;
        }
        let beside = face_neighbours(at(1)).into_iter().filter(|cell| cell[axis] == at(1)[axis]);
        let ends = beside.map(|cell| (1, cell)).chain([(length, at(length + 1))]);
        let ends = ends.filter(|&(_, to)| bears(to));
        props.extend(ends.map(|(length, to)| Prop { from, axis, sign, length, to }));
    }
    props
}

/// The stiffness of a prop about its middle, along and about x, y and z.
fn springs_of(prop: Prop, section: &Section) -> Vec6 {
    let Vec6([axial, shear, _, torsion, bending, _]) = section.springs;
    let bonds = f64::from(prop.length + 1);
    let arms = bonds * (bonds * bonds - 1.0) / 12.0 * section.side * section.side;
    let mut springs =
        Vec6::new([(bonds / shear + arms / bending).recip(); 3], [bending / bonds; 3]);
    (springs[prop.axis], springs[3 + prop.axis]) = (axial / bonds, torsion / bonds);
    springs
}

/// How far a prop's two ends move against each other, seen from its middle.
fn stretch(prop: Prop, frame: &Frame) -> Vec6 {
    let mut middle = prop.from.map(f64::from);
    middle[prop.axis] += 0.5 * f64::from(prop.sign * (prop.length + 1));
    let [from, to] = [prop.from, prop.to].map(|cell| {
        let arm =
            [0, 1, 2].map(|axis| (middle[axis] - f64::from(cell[axis])) * frame.setup().voxel_size);
        frame
            .node_at(cell)
            .map_or(Vec6::ZERO, |node| displacement_at(frame.displacement(node), arm))
    });
    to - from
}
