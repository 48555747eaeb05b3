//! The player's language.

/// A language tag such as `pt-BR`, in ASCII and padded with zeros. A recording holds these bytes.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Locale(pub [u8; 16]);

impl Default for Locale {
    fn default() -> Locale {
        Locale(*b"en\0\0\0\0\0\0\0\0\0\0\0\0\0\0")
    }
}

impl Locale {
    /// A text that names no language, such as `C`, gives English. Subtags that do not fit are left out.
    pub fn new(tag: &str) -> Locale {
        let mut locale = Locale([0; _]);
        let is_subtag = |part: &&str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let mut subtags: Vec<&str> = tag.split('-').take_while(is_subtag).collect();
        while subtags.join("-").len() > locale.0.len() {
            subtags.pop();
        }
        if !subtags.first().is_some_and(|language| matches!(language.len(), 2 | 3)) {
            return Locale::default();
        }
        let text = subtags.join("-");
        locale.0[..text.len()].copy_from_slice(text.as_bytes());
        locale
    }

    pub fn tag(self) -> String {
        self.0.iter().take_while(|&&byte| byte != 0).map(|&byte| char::from(byte)).collect()
    }
}

#[test]
fn only_a_language_tag_is_kept() {
    let tags = ["pt-BR", "C", "POSIX", "", "zh-Hant-HK-u-nu-hanidec", "fr-\u{1b}[2J"].map(|tag| Locale::new(tag).tag());
    assert_eq!(tags, ["pt-BR", "en", "en", "en", "zh-Hant-HK-u-nu", "fr"]);
}
