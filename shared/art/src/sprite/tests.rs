use super::*;

const ARROW: &str = "sprite a\nscale 2\nfit slice 1 0 0 0\nglyph <_> R k\nframe\nRw.\nkkk\n";

fn second(lines: &str) -> Sprite {
    parse_sprites("t", &format!("{ARROW}sprite b\n{lines}")).unwrap().remove(1)
}

#[test]
fn a_sprite_has_its_frames_and_settings() {
    let sprite = parse_sprites("t", ARROW).unwrap().remove(0);
    assert_eq!((sprite.width, sprite.height, sprite.style.scale), (3, 2, 2));
    assert_eq!(sprite.style.glyph.as_ref().unwrap().text, "< >");
    let rgba = sprite.rgba_frames().next().unwrap();
    assert_eq!((&rgba[..4], &rgba[8..12]), (&[0xe8, 0x48, 0x3f, 255][..], &[0; 4][..]));
}

#[test]
fn line_ends_marks_and_spare_spaces_make_no_difference() {
    for end in [" \r\n\r\n", "\r", "\u{a0}\n"] {
        let saved = format!("\u{feff}{}", ARROW.replace('\n', end).replace("frame", "Frame"));
        assert_eq!(parse_sprites("t", &saved), parse_sprites("t", ARROW));
    }
}

#[test]
fn copies_are_mirrored_flipped_turned_and_recoloured() {
    assert_eq!(second("mirror a").frames, [b".wRkkk"]);
    assert_eq!(second("mirror a").style.fit, Fit::Slice([0, 0, 1, 0]));
    assert_eq!(second("flip a").frames, [b"kkkRw."]);
    assert_eq!((second("turn a").frames, second("turn a").width), (vec![b"kRkwk.".to_vec()], 2));
    assert_eq!(second("copy a\nswap Rw wR").frames, [b"wR.kkk"]);
    assert_eq!(second("scale 3\ncopy a").style.scale, 3);
}

#[test]
fn a_fault_names_its_line_and_cause() {
    for (text, expected) in [
        ("frame\nkk", "t:1: expected `sprite NAME`"),
        ("sprite a\n# note\nframe\nkk\nk", "t:5: this row has 1 pixels, not 2"),
        ("sprite a\nframe\nkZ", "t:3: 'Z' is not in the palette"),
        ("sprite a\nframe\nk\nframe\nk\nk", "t:4: this frame is 1 x 2, but the first is 1 x 1"),
        ("sprite a\nscale 0", "t:2: expected a number from 1 to 64, found \"0\""),
        ("sprite a\nmirror b", "t:2: no earlier sprite is called \"b\""),
        ("sprite a\nfit wide", "t:2: expected `fit feet|centre|stretch|tile|slice L T R B`"),
        ("sprite a", "t:1: sprite \"a\" has no frame"),
        ("sprite a\nframe\nk\nsprite a", "t:4: there is already a sprite \"a\""),
    ] {
        assert_eq!(parse_sprites("t", text).unwrap_err().to_string(), expected);
    }
}

#[test]
fn a_glyph_is_cut_repeated_or_keeps_its_ends() {
    let glyph = Glyph { text: "(=)".into(), ink: [0; 3], paper: None };
    let shown = |fit, columns| -> String {
        (0..columns).map(|column| glyph.character(fit, column, columns)).collect()
    };
    assert_eq!(shown(Fit::Feet, 2), "(=");
    assert_eq!(shown(Fit::Feet, 5), "(=)(=");
    assert_eq!(shown(Fit::Slice([0; 4]), 5), "(===)");
}
