use crate::TestDir;

#[test]
fn the_lab_writes_the_textbook_values() {
    let dir = TestDir::new();
    assert!(dir.ok("lab -o out").contains("the last two frames differ"));
    let stack = [0.47405, 1.43813, 2.40744, 3.38346, 4.36688, 0.03592];
    let files = [
        ("03-sink.txt", "depth_final", &[0.029][..]),
        ("04-fixed.txt", "depth_final improved", &[0.010, 0.019]),
        ("05-iters.txt", "iters1 iters4 iters10", &[0.14883, 0.03142, 0.01276]),
        ("06-stack.txt", "y1 y2 y3 y4 y5 max_depth", &stack),
    ];
    for (name, keys, values) in files {
        let text = dir.text(&format!("out/{name}"));
        let (found, numbers): (Vec<_>, Vec<_>) =
            text.lines().filter_map(|line| line.split_once('=')).unzip();
        assert_eq!(found.join(" "), keys);
        for (number, value) in numbers.iter().zip(values) {
            assert!((number.parse::<f64>().unwrap() - value).abs() < 1e-4, "{name}: {text}");
        }
    }
}

#[test]
fn the_lab_draws_the_textbook_pixels() {
    let dir = TestDir::new();
    dir.ok("lab -o out");
    let (side, card) = dir.pixels("out/00-check.png");
    assert_eq!((side, card.len()), (64, 64 * 64));
    for (x, y, color) in
        [(0, 0, [255; 3]), (63, 63, [255; 3]), (32, 32, [255, 0, 0]), (1, 0, [0; 3])]
    {
        assert_eq!(card[y * 64 + x], color);
    }

    // The top box ends at y = 4.36688, so its top row is int(255 − 4.86688 · 25.6) = 130.
    let (background, violet, red) = ([20, 20, 28], [190, 140, 230], [230, 120, 110]);
    let (_, stack) = dir.pixels("out/stack.png");
    let corners = [(89, 130, violet), (166, 130, violet), (128, 254, red), (0, 255, [255; 3])];
    let outside = [(88, 130, background), (167, 130, background), (128, 129, background)];
    for (x, y, color) in corners.into_iter().chain(outside) {
        assert_eq!(stack[y * 256 + x], color, "({x}, {y})");
    }
    // At step 0 the lowest box spans y = 2 to 3.
    let (_, first) = dir.pixels("out/f00.png");
    let rows: Vec<_> = (0..256).filter(|row| first[row * 256 + 128] == red).collect();
    assert_eq!(rows, (178..=203).collect::<Vec<_>>());

    let book = dir.text("out/index.html");
    for name in (0..12).map(|frame| format!("f{frame:02}.png")) {
        assert!(book.contains(&name) && dir.path("out").join(name).is_file());
    }
}

#[test]
fn the_flags_change_the_runs() {
    let dir = TestDir::new();
    let value = |flags: &str, file: &str, key: &str| {
        dir.json(&format!("lab {flags}"))["classic"][file][key].as_f64().unwrap()
    };
    assert!((value("--slop 0.02", "04-fixed.txt", "depth_final") - 0.02).abs() < 1e-4);
    assert_eq!(value("--percent 0", "04-fixed.txt", "improved"), 0.0);
    assert!(value("--iterations 2", "06-stack.txt", "max_depth") > 0.1);
    assert_eq!(dir.list("."), ["scene.toml"]);
}

#[test]
fn each_mistake_shows_in_the_picture() {
    const PIXEL: f64 = 1.0 / 25.6;
    let dir = TestDir::new();
    let cases = [
        ("velocity", "--iterations 1", "/rebound"),
        ("no-slop", "--percent 1", "/shake"),
        ("order", "", "/06-stack.txt/max_depth"),
    ];
    for (mistake, same_settings, symptom) in cases {
        let [wrong, right] = [&format!("--mistake {mistake}"), same_settings].map(|flags| {
            dir.json(&format!("lab {flags}"))["classic"].pointer(symptom).unwrap().as_f64().unwrap()
        });
        assert!(wrong > right + 2.0 * PIXEL, "{mistake}: {wrong} against {right}");
    }
}
