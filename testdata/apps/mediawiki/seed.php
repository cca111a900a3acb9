<?php
// Saves each revision in pages.txt, oldest first. A revision starts with "@@ title | author | summary".
use MediaWiki\MediaWikiServices;

require getenv('MW_INSTALL_PATH') . '/maintenance/Maintenance.php';

class Seed extends Maintenance {
    public function execute() {
        $services = MediaWikiServices::getInstance();
        foreach (preg_split('/^@@ /m', file_get_contents(__DIR__ . '/pages.txt'), -1, PREG_SPLIT_NO_EMPTY) as $revision) {
            [$head, $text] = explode("\n", $revision, 2);
            [$name, $author, $summary] = explode(' | ', $head);
            $title = Title::newFromText($name);
            $user = User::createNew($author) ?? User::newFromName($author);
            $services->getWikiPageFactory()->newFromTitle($title)
                ->doUserEditContent(ContentHandler::makeContent($text, $title), $user, $summary);
            DeferredUpdates::doUpdates();
        }
        $services->getJobRunner()->run([]);
    }
}

$maintClass = Seed::class;
require RUN_MAINTENANCE_IF_MAIN;
