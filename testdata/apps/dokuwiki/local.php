<?php
$conf['title'] = 'Larkspur Workshop';
$conf['useacl'] = 1;
$conf['superuser'] = '@admin';
$conf['updatecheck'] = 0;
$conf['dnslookups'] = 0;
$conf['autopasswd'] = 0;
$conf['license'] = '';
