//! Artwork as people really save and type it.

use std::collections::BTreeSet;

use kuzure_targets::{Artwork, FontChoice, Picture, Text, read_image};

use crate::pictures::{png, svg};

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// A red shape with these attributes beside a blue one, after some other content.
fn beside_blue(content: &str, attributes: &str) -> Vec<u8> {
    svg(&format!(
        r#"{content}<g style="--inner: red"><rect class="a" width="15" height="20" {attributes}/></g>
        <rect x="15" width="15" height="10" fill="blue"/>"#
    ))
}

fn set(text: &str, font: FontChoice) -> Picture {
    Text::new(text, font, RED).unwrap().draw(24).unwrap()
}

fn plain(text: &str) -> Picture {
    set(text, FontChoice::default())
}

fn cells(picture: &Picture, color: [u8; 3]) -> BTreeSet<[usize; 2]> {
    let [width, height] = picture.size();
    let all = (0..width * height).map(|at| [at % width, at / width]);
    all.filter(|&[x, y]| picture.get(x, y) == Some(color)).collect()
}

/// The number of red shapes. Cells that share a corner are joined.
fn shapes(picture: &Picture) -> usize {
    let (mut left, mut count) = (cells(picture, RED), 0);
    while let Some(first) = left.pop_first() {
        let mut open = vec![first];
        while let Some([x, y]) = open.pop() {
            let near =
                (0..9).map(|at| [(x + at % 3).wrapping_sub(1), (y + at / 3).wrapping_sub(1)]);
            open.extend(near.filter(|cell| left.remove(cell)));
        }
        count += 1;
    }
    count
}

#[test]
fn an_svg_has_the_colours_that_a_browser_draws() {
    let cases = [
        ("", r#"style="fill:blue;fill:color(display-p3 0.9175 0.2003 0.1386)""#),
        ("", r#"fill="var(--unset, #f00)""#),
        ("", r#"fill="var(--unset, var(--inner))""#),
        ("", r#"fill="oklch(62.8% 0.2577 29.23)""#),
        ("", r#"fill="rgb(255 0 0 / 100%)""#),
        ("", r#"fill="CurrentColor" color="hwb(0 0% 0%)""#),
        (
            "<style>:root { --brand: red } /* a: b */ .a { fill: var(--brand) !important }</style>",
            "",
        ),
        ("<style><![CDATA[ g > .a { fill: lab(54.29 80.81 69.89); } ]]></style>", ""),
        ("<metadata><image xmlns='urn:other'>AAAA</image></metadata>", "fill='red'"),
        ("<g display='none'><image href='a.png' width='9' height='9'/></g>", "fill='red'"),
    ];
    for (content, attributes) in cases {
        let (picture, notes) = read_image(&beside_blue(content, attributes)).unwrap();
        assert_eq!((picture.get(0, 0), notes), (Some(RED), vec![]), "{content} {attributes}");
    }
}

#[test]
fn a_note_names_what_an_svg_cannot_show() {
    let cases = [
        (
            "",
            r#"style="fill:red;fill:color-mix(in srgb, red, blue)""#,
            "`color-mix(in srgb, red, blue)`",
        ),
        ("<image href='sketch.png' width='9' height='9'/>", "fill='red'", "`sketch.png`"),
        ("<text font-family='No Such Sans' y='9'>a</text>", "fill='red'", "`No Such Sans`"),
        ("<foreignObject width='9' height='9'/>", "fill='red'", "foreignObject"),
        ("<style>g { --a: red } p { --a: blue }</style>", "fill='var(--a)'", "`--a`"),
    ];
    for (content, attributes, named) in cases {
        let (picture, notes) = read_image(&beside_blue(content, attributes)).unwrap();
        assert!(matches!(&notes[..], [note] if note.contains(named)), "{notes:?}");
        assert_eq!(picture.get(0, 0), Some(RED));
    }
    let cycle = beside_blue("<style>g { --a: var(--a) var(--a) }</style>", "fill='var(--a)'");
    assert_eq!(read_image(&cycle).unwrap().0.get(0, 0), Some([0; 3]));
}

#[test]
fn an_svg_draws_its_text_and_its_embedded_images() {
    let (text, _) = read_image(&svg("<text y='16' fill='red'>H E</text>")).unwrap();
    assert_eq!(shapes(&text), 2);
    let halves = png(40, |x, _| if x < 20 { [255, 0, 0, 255] } else { [0, 0, 255, 255] });
    let data: String = halves
        .iter()
        .flat_map(|byte| format!("%{byte:02x}").into_bytes())
        .map(char::from)
        .collect();
    let image = format!("<image href='data:image/png,{data}' width='20' height='20'/>");
    let picture = read_image(&svg(&image)).unwrap().0.draw(10).unwrap();
    assert_eq!([picture.get(2, 5), picture.get(7, 5)], [Some(RED), Some(BLUE)]);
}

#[test]
fn thin_lines_stay_unbroken_on_nothing_and_on_paper() {
    for paper in ["", "<rect width='30' height='20' fill='white'/>"] {
        let lines = "<circle cx='15' cy='10' r='9'/><path d='M10 14 15 5 20 14z'/>";
        let badge =
            svg(&format!("{paper}<g fill='none' stroke='red' stroke-width='0.2'>{lines}</g>"));
        let (picture, _) = read_image(&badge).unwrap();
        for detail in [41, 53, 64, 90] {
            assert_eq!(shapes(&picture.draw(detail).unwrap()), 2, "{paper} at {detail}");
        }
    }
}

#[test]
fn a_png_is_turned_as_its_exif_data_says() {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 2, 1);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header().unwrap();
    writer.write_image_data([RED, BLUE].as_flattened()).unwrap();
    let quarter_turn = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    writer.write_chunk(png::chunk::eXIf, quarter_turn).unwrap();
    writer.finish().unwrap();
    let (picture, _) = read_image(&bytes).unwrap();
    assert_eq!([picture.get(0, 0), picture.get(0, 1)], [Some(RED), Some(BLUE)]);
}

#[test]
fn a_jpeg_may_be_padded_but_not_cut_short() {
    let whole = include_bytes!("flag.jpg");
    let padded = [&whole[..20], &[0; 7], &whole[20..], b"trailer"].concat();
    assert_eq!(read_image(&padded).unwrap().0, read_image(whole).unwrap().0);
    let error = read_image(&whole[..whole.len() - 150]).unwrap_err();
    assert!(error.to_string().contains("cannot read the JPEG"), "{error}");
}

#[test]
fn text_is_ordered_joined_and_composed() {
    assert_eq!(plain("E\u{301}"), plain("É"));
    // The override sets the same letters from left to right.
    assert_eq!(plain("אבג 12"), plain("\u{202d}12 גבא"));
    assert_ne!(plain("אבג"), plain("\u{202d}אבג"));
    assert_eq!((shapes(&plain("محمد")), shapes(&plain("م ح م د"))), (1, 4));
    assert!(plain("AV").size()[0] < plain("A\u{200c} V").size()[0] - 7);
}

#[test]
fn a_variable_font_is_bold_unless_its_weight_is_chosen() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/faults/art/stems.ttf");
    let Ok(file) = std::fs::read(path) else { return eprintln!("skipped: ../shared is absent") };
    let at = |weight| set("HIE", FontChoice { file: Some(&file), weight, ..Default::default() });
    let (thin, bold) = (at(Some(100.0)), at(None));
    assert_eq!((shapes(&thin), shapes(&bold), &bold), (3, 3, &at(Some(700.0))));
    assert!(cells(&bold, RED).len() > 2 * cells(&thin, RED).len());
}

#[test]
fn a_weight_or_a_face_that_the_font_lacks_is_named() {
    let text = Text::new("a", FontChoice { weight: Some(300.0), ..Default::default() }, RED);
    assert!(text.unwrap().notes()[0].contains("not variable"));
    let error = Text::new("a", FontChoice { face: 2, ..Default::default() }, RED).err().unwrap();
    assert!(error.to_string().contains("no face 2"));
}

#[test]
fn each_face_of_a_collection_can_be_chosen() {
    let fonts = [dejavu::sans::bold(), dejavu::serif::regular()];
    let mut file = [*b"ttcf", [0, 1, 0, 0], 2_u32.to_be_bytes(), [0; 4], [0; 4]].concat();
    for (face, font) in fonts.iter().enumerate() {
        let (start, tables) = (file.len(), u16::from_be_bytes([font[4], font[5]]));
        file.extend(*font);
        // In a collection, offsets count from the start of the whole file.
        let offsets = (0..usize::from(tables)).map(|table| start + 20 + 16 * table);
        for at in offsets.chain([12 + 4 * face]) {
            let offset: &mut [u8; 4] = file[at..].first_chunk_mut().unwrap();
            *offset = (u32::from_be_bytes(*offset) + start as u32).to_be_bytes();
        }
    }
    let from = |file, face| set("R", FontChoice { file: Some(file), face, ..Default::default() });
    assert_eq!([from(&file, 0), from(&file, 1)], fonts.map(|font| from(font, 0)));
    assert_ne!(from(&file, 0), from(&file, 1));
}

#[test]
fn mutated_fonts_and_styles_are_read_or_refused() {
    let mut random = fastrand::Rng::with_seed(1);
    let styled =
        beside_blue("<style>g{--a:red}/* é */.a{fill:var(--a,lab(5 8 6))!important}</style>", "");
    let mut read = 0;
    for _ in 0..100 {
        let (mut font, mut image) = (dejavu::sans::bold().to_vec(), styled.clone());
        // The tables that shape text come first.
        (0..20).for_each(|_| font[random.usize(..50_000)] = random.u8(..));
        let at = random.usize(60..140);
        image[at] = *random.choice(b"{};:(),!*/-").unwrap();
        let choice = FontChoice { file: Some(&font), ..Default::default() };
        read += usize::from(Text::new("AVÉ مرحبا", choice, RED).is_ok());
        read += usize::from(read_image(&image).is_ok());
    }
    assert!(read > 100);
}
