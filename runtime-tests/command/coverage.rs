//! `--coverage`, and `explore --replay`.

use crate::support::Folder;

const GAME: &str = "local function unused()
  return 1
end
function update()
  if input.pressed 'x' then
    assert(carom.frame() < 5000)
  end
end
";

#[test]
fn a_suite_s_coverage_is_an_lcov_file_of_the_game_s_lines() {
    let suite = "it('runs', function() sim.load('game.lua'):step(3) end)";
    let folder = Folder::with(&[("game.lua", GAME), ("a_test.lua", suite)]);
    let ran = folder.carom("test --coverage lcov.info");
    assert_eq!(ran.err, "game.lua:1: unused never ran\n4 of 6 lines ran\n");
    let expected = "TN:\nSF:game.lua\nFN:1,unused@1\nFNDA:0,unused@1\nFN:4,update@4\nFNDA:3,update@4\nFNF:2\nFNH:1\n\
        DA:2,0\nDA:3,1\nDA:4,1\nDA:5,3\nDA:6,0\nDA:8,4\nLF:6\nLH:4\nend_of_record\n";
    assert_eq!(folder.text("lcov.info"), expected);
    folder.carom("test --coverage game.lua").ends_with(2, "it is not an LCOV file");
}

#[test]
fn the_bot_starts_from_the_end_of_a_recording_and_has_coverage_too() {
    let folder = Folder::with(&[("game.lua", GAME)]);
    folder.carom("explore game.lua --frames 500").succeeds();
    folder.carom("game.lua --headless --frames 5000 --record long.rec").succeeds();
    let ran = folder.carom("explore game.lua --frames 500 --replay long.rec --coverage lcov.info");
    assert!(ran.status == Some(1) && ran.out.contains("It takes 1 frame and 1 input"), "{}", ran.out);
    assert!(folder.text("lcov.info").contains("LF:6\nLH:5\n"));
    assert!(folder.carom("test found_test.lua").out.contains("game.lua:6: assertion failed"));
}
