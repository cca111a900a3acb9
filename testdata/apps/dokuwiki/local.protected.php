<?php
// Saving the settings rewrites local.php, and would turn this expression into plain text.
$conf['savedir'] = getenv('APP_DIR') . '/dokuwiki';
