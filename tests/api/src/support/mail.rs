use super::World;

pub struct Mail {
    pub to: String,
    pub head: String,
    pub text: String,
}

impl World {
    /// Empty the mail folder. They come by address, then oldest first.
    pub fn take_mail(&self) -> Vec<Mail> {
        let mut paths: Vec<_> = self.mail_folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        let take = |path| {
            let whole = std::fs::read_to_string(&path).unwrap();
            std::fs::remove_file(path).unwrap();
            let (head, text) = whole.split_once("\r\n\r\n").unwrap();
            let to = head.lines().find_map(|line| line.strip_prefix("To: ")).unwrap();
            Mail { to: to.into(), head: head.into(), text: text.into() }
        };
        let mut mails: Vec<_> = paths.into_iter().map(take).collect();
        mails.sort_by_key(|mail| mail.to.clone());
        mails
    }
}
