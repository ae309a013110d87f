//! What debris can land as.

use std::path::{Path, PathBuf};

use kuzure_core::progress::Progress;
use kuzure_files::FileError;
use kuzure_targets::assemble::{Formation, Request};
use kuzure_targets::{Artwork, FontChoice, Mesh, Picture, Text};
use kuzure_voxel::Grid;

use super::options::{AssembleOptions, Ending};
use super::scene::dynamic_bodies;
use crate::mesh;
use crate::{JobError, Model, ModelOptions, Scene, SceneOptions};

/// What debris lands as: text, an image, a voxel model or a scene.
#[derive(Clone, Debug)]
pub struct Target {
    source: Source,
    /// What errors and titles call it.
    pub(super) name: String,
    /// The file that no output may replace.
    pub(super) file: Option<PathBuf>,
    pub(super) notes: Vec<String>,
}

#[derive(Clone, Debug)]
enum Source {
    Text {
        text: String,
        font: Option<Vec<u8>>,
    },
    /// With its file, which shards are printed from.
    Image(Picture, Vec<u8>),
    Mesh(Mesh),
    Model(Grid),
    Scene(Box<Scene>),
    /// The built-in scene of the target's name, which is made once the budget is known.
    BuiltIn,
}

impl Target {
    /// Centred lines of text, in DejaVu Sans Bold.
    pub fn text(text: impl Into<String>) -> Self {
        Self::from_text(text.into(), None)
    }

    /// Centred lines of text, in the font whose TTF, OTF, TTC or WOFF file has these bytes.
    pub fn text_in_font(text: impl Into<String>, font: impl Into<Vec<u8>>) -> Self {
        Self::from_text(text.into(), Some(font.into()))
    }

    /// Centred lines of text, in the font of a TTF, OTF, TTC or WOFF file.
    pub fn text_in_font_file(
        text: impl Into<String>,
        font: impl AsRef<Path>,
    ) -> Result<Self, JobError> {
        Ok(Self::text_in_font(text, kuzure_files::read(font.as_ref()).map_err(JobError::file)?))
    }

    fn from_text(text: String, font: Option<Vec<u8>>) -> Self {
        Self::new("text", Source::Text { text, font })
    }

    fn from_mesh(name: &str, mesh: Mesh) -> Self {
        Self { notes: mesh.notes.clone(), ..Self::new(name, Source::Mesh(mesh)) }
    }

    pub(super) fn default_ending(&self) -> Ending {
        if matches!(self.source, Source::Mesh(_)) { Ending::Instant } else { Ending::default() }
    }

    /// Whether it is text or an image, whose colours should come out exactly.
    pub(super) fn is_artwork(&self) -> bool {
        matches!(self.source, Source::Text { .. } | Source::Image(..))
    }

    fn new(name: &str, source: Source) -> Self {
        Self { source, name: name.into(), file: None, notes: Vec::new() }
    }

    /// Opens a PNG, JPEG or SVG image, a voxel model or a scene file. Where there is no such file,
    /// `input` may be the name of a built-in scene.
    pub fn open(input: impl AsRef<Path>, progress: &dyn Progress) -> Result<Self, JobError> {
        let path = input.as_ref();
        let name = path.to_string_lossy();
        if path.extension().is_none() && path.file_name() == Some(path.as_ref()) && !path.is_file()
        {
            return match &*name {
                "castle" => Model::open(path, &ModelOptions::default(), progress)?.try_into(),
                _ => Ok(Self::new(&name, Source::BuiltIn)),
            };
        }
        let bytes = kuzure_files::read(path).map_err(JobError::file)?;
        if kuzure_targets::is_mesh(&name, &bytes) {
            return Ok(Self {
                file: Some(path.into()),
                ..Self::from_mesh(&name, mesh::open(path, &bytes)?)
            });
        }
        Ok(Self { file: Some(path.into()), ..Self::parse(&name, &bytes, progress)? })
    }

    /// Reads the bytes of an image, a voxel model or a scene file. Errors carry the `name`.
    pub fn parse(name: &str, bytes: &[u8], progress: &dyn Progress) -> Result<Self, JobError> {
        if kuzure_targets::is_image(name, bytes) {
            let faulty = |error| JobError::file(FileError::new(name, error));
            let (picture, notes) = kuzure_targets::read_image(bytes).map_err(faulty)?;
            Ok(Self { notes, ..Self::new(name, Source::Image(picture, bytes.into())) })
        } else if kuzure_targets::is_mesh(name, bytes) {
            Ok(Self::from_mesh(name, mesh::parse(name, bytes)?))
        } else if kuzure_files::model::is_model(name, bytes) {
            Model::parse(name, bytes, &ModelOptions::default())?.try_into()
        } else {
            Scene::parse(name, bytes, &SceneOptions::default(), progress).map(Self::from)
        }
    }

    /// The target as flat artwork: itself, or its front view.
    pub(super) fn artwork(
        &self,
        options: &AssembleOptions,
        notes: &mut Vec<String>,
        progress: &dyn Progress,
    ) -> Result<Box<dyn Artwork + '_>, JobError> {
        let front = |scene: &Scene| {
            let pieces = dynamic_bodies(scene)?.pieces;
            Ok::<_, JobError>(Box::new(kuzure_targets::front_of_pieces(&pieces)))
        };
        Ok(match &self.source {
            Source::Text { text, font } => Box::new(shaped(text, font.as_deref(), options, notes)?),
            Source::Image(picture, _) => Box::new(picture.clone()),
            Source::Mesh(_) => return Err(JobError::new("a mesh cannot be poured as a pile")),
            Source::Model(grid) => Box::new(kuzure_targets::front_of_model(grid)),
            Source::Scene(scene) => front(scene)?,
            Source::BuiltIn => front(&Scene::built_in(&self.name, &Default::default(), progress)?)?,
        })
    }

    /// The target as pieces, for the endings `rest` and `instant`.
    pub(super) fn formation<'a>(
        &self,
        ending: Ending,
        options: &AssembleOptions,
        request: &'a Request,
        notes: &mut Vec<String>,
        progress: &dyn Progress,
    ) -> Result<Formation<'a>, JobError> {
        let ending = match ending {
            Ending::Rest => kuzure_rewind::Ending::Rest,
            _ => kuzure_rewind::Ending::Instant,
        };
        let formation = match (&self.source, options.flat) {
            (Source::Mesh(mesh), _) => {
                Formation::of_mesh(&mesh.painted(options.color), ending, request, progress)
            }
            (Source::Text { text, font }, _) if options.shards => {
                let print = shaped(text, font.as_deref(), options, notes)?.print();
                print.and_then(|print| Formation::of_print(&print, ending, request, progress))
            }
            (Source::Image(_, file), _) if options.shards => kuzure_targets::print_of_image(file)
                .and_then(|print| Formation::of_print(&print, ending, request, progress)),
            _ if options.shards => {
                return Err(JobError::new("only text, images and meshes can be cut into shards"));
            }
            _ if options.depth.is_some() || options.inside_color.is_some() => {
                return Err(JobError::new(
                    "only shards have a depth and an inside colour; add --shards",
                ));
            }
            (Source::Model(grid), false) => Formation::of_model(grid, ending, request, progress),
            (Source::Scene(scene), false) => {
                Formation::of_scene(dynamic_bodies(scene)?, ending, request)
            }
            (Source::BuiltIn, false) => {
                let sized =
                    options.pieces.into_iter().fold(Default::default(), SceneOptions::pieces);
                let scene = Scene::built_in(&self.name, &sized, progress)?;
                Formation::of_scene(dynamic_bodies(&scene)?, ending, request)
            }
            _ => Formation::of_artwork(&*self.artwork(options, notes, progress)?, ending, request),
        };
        formation.map_err(JobError::new)
    }
}

/// The model's solid blocks, without liquids and attached blocks such as torches.
fn shaped(
    text: &str,
    file: Option<&[u8]>,
    options: &AssembleOptions,
    notes: &mut Vec<String>,
) -> Result<Text, JobError> {
    let font = FontChoice {
        file,
        fallbacks: &options.fallback_fonts,
        face: options.face,
        weight: options.weight,
    };
    let text = Text::new(text, font, options.color).map_err(JobError::new)?;
    notes.extend_from_slice(text.notes());
    Ok(text)
}

impl TryFrom<Model> for Target {
    type Error = JobError;

    fn try_from(model: Model) -> Result<Self, JobError> {
        model.check_span()?;
        let grid = model.inner.solid_grid();
        if grid.is_empty() {
            return Err(JobError::file(FileError::new(model.name(), "it has no solid blocks")));
        }
        let (file, notes) = (model.file().map(Into::into), model.notes().into());
        Ok(Self { file, notes, ..Self::new(model.name(), Source::Model(grid)) })
    }
}

/// The scene's dynamic bodies, as they are at time 0.
impl From<Scene> for Target {
    fn from(scene: Scene) -> Self {
        let (name, file) = (scene.name.clone(), scene.file().map(Into::into));
        Self { file, ..Self::new(&name, Source::Scene(Box::new(scene))) }
    }
}
