<?php
// Writes the users and the handbook of a fictional repair workshop.
$hash = password_hash(getenv('APP_PASSWORD'), PASSWORD_BCRYPT);
file_put_contents(DOKU_CONF . 'plugins.local.php', '<?php $plugins["testing"] = 0;');
file_put_contents(DOKU_CONF . 'acl.auth.php', "*\t@ALL\t1\n*\t@user\t8\n");
file_put_contents(DOKU_CONF . 'users.auth.php', <<<END
admin:$hash:Administrator:admin@example.test:admin,user
cleo:$hash:Cleo Birchwell:cleo@example.test:user
bram:$hash:Bram Dunmarsh:bram@example.test:user

END);

define('NOSESSION', true);
$_SERVER += ['HTTP_HOST' => '127.0.0.1', 'SERVER_PORT' => getenv('APP_PORT')];
require '/usr/share/dokuwiki/inc/init.php';

$_SERVER['REMOTE_USER'] = 'admin';
foreach ([
    'start' => "====== Larkspur Workshop ======\nThe handbook of a fictional repair workshop.\n"
        . "  * [[Opening hours]]\n  * [[Safety]]\n  * [[tools:Lathe]]\n  * [[tools:Bandsaw]]\n  * [[Members]]",
    'opening_hours' => "====== Opening hours ======\n^ Day ^ Opens ^ Closes ^\n"
        . "| Tuesday | 17:00 | 21:00 |\n| Thursday | 18:00 | 22:00 |\n| Saturday | 10:00 | 16:00 |",
    'safety' => "====== Safety ======\n===== Clothing =====\nWear goggles at the [[tools:lathe]].\n"
        . "===== First aid =====\nThe kit hangs beside the sink.\n===== Fire =====\nMeet at the bicycle rack.",
    'tools:lathe' => "====== Lathe ======\nRead [[:safety]] first.\n===== Care =====\nOil the bed every 20 hours.",
    'tools:bandsaw' => "====== Bandsaw ======\nRead [[:safety]] first.\n===== Blades =====\nSpare blades are in drawer 4.",
    'members' => "====== Members ======\nCleo keeps the keys. Bram looks after the [[tools:bandsaw]].",
] as $id => $text) {
    saveWikiText($id, "$text\n", 'Start the page');
    idx_addPage($id);
}
